"""How much of a source is read. docs/sources.md lists these limits."""

from verify.language.errors import StatementError

MOST_TEXT_BYTES = 8_000_000  # of all the files read
MOST_READS = 2_000
MOST_FILE_DEPTH = 30
MOST_ENTRIES = 20_000  # of a folder or an archive
MOST_UNPACKED_BYTES = 200_000_000
# Tokens that one use of a macro may produce, beside ten times its arguments.
MOST_TOKENS_OF_A_USE = 20_000
MOST_TOKENS = 4_000_000  # that expansion may move in a whole source
MOST_GROUPS = 1_000  # open at once
MOST_NESTING = 60  # of commands that expand their own arguments


class UnreadableError(Exception):
    """One command cannot be followed. Reading goes on after it."""


class TooLargeError(StatementError):
    """The source as a whole is past a limit."""
