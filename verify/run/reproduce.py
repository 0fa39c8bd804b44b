"""The shell commands that results give for repeating them."""

import shlex
from collections.abc import Sequence
from dataclasses import fields

from verify.results import Settings


def command(settings: Settings, *words: str, last: Sequence[str] = ()) -> str:
    """`verify WORDS SETTINGS LAST`. It names the seed, and each setting that is not the default."""
    flags = []
    for setting in fields(Settings):
        value = getattr(settings, setting.name)
        if value is True:
            flags.append(f"--{setting.name}")
        elif setting.name == "seed" or value != setting.default:
            flags += [f"--{setting.name}", str(value)]
    return shlex.join(["verify", *words, *flags, *last])


def run_command(settings: Settings, *words: str) -> str:
    """To repeat a run is to do its work again, not to read its answers back."""
    return command(settings, "run", *words, last=[] if settings.cold else ["--fresh"])
