"""`verify check`: one claim, written as text."""

from argparse import Namespace
from dataclasses import replace

from verify.language.claims import Claim
from verify.language.reading import read_statement
from verify.results import Settings
from verify.results.files import to_json
from verify.run.reproduce import command
from verify.run.single import check
from verify.run.summary import declarations, details


def main(options: Namespace) -> int:
    text, given = options.claim.strip(), [hypothesis.strip() for hypothesis in options.given]
    statement = read_statement(text, given, options.integer)
    if not options.json:
        print(f"claim: {statement}")
        if statement.variables:
            print(f"where: {declarations(statement)}", flush=True)
    result = check(Claim(statement), seed=options.seed, timeout=options.timeout)
    words = [f"--given={h}" for h in given] + [f"--integer={name}" for name in options.integer]
    settings = Settings(seed=options.seed, timeout=options.timeout)
    result = replace(result, reproduce=command(settings, "check", *words, last=["--", text]))
    print(to_json(result) if options.json else "\n".join(details(result)))
    return 0 if result.as_expected else 1
