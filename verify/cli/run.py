"""`verify run`: the claims in Python files."""

from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from verify.cli.checking import check, require_claims, show
from verify.results.files import InputError, require_writable
from verify.run.selection import Selection
from verify.run.session import Request, Session


def main(options: Namespace) -> int:
    paths = options.paths + ([_examples()] if options.examples else [])
    selection = Selection(tuple(paths or [Path("identities")]), options.keyword)
    request = Request.of(selection, vars(options))
    if options.watch:
        if options.update_baseline:
            raise InputError(
                "--watch with --update-baseline would accept every save, slips included. "
                "Watch with --baseline, and update it in a run of its own."
            )
        from verify.cli.watch import watch

        watch(request)
    target = request.baseline or request.out / "baseline.json"
    if options.update_baseline:
        request = replace(request, baseline=target if target.exists() else None)
        require_writable(target)
    with closing(Session(request)) as session:
        session.output.require_writable()
        require_claims(session, selected := session.select())
        run = check(session, selected, lambda run: show(session, run, run.claims))
    if not options.update_baseline:
        return 0 if run.passed else 1
    if run.import_failures:
        raise InputError(f"{target} was left as it is, because a file failed to import.")
    session.accept(run, target)
    print(f"Updated {target}")
    return 0 if replace(run, baseline=None).passed else 1


def _examples() -> Path:
    """A wheel holds the papers inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[1]
    shipped = package / "identities"
    return shipped if shipped.is_dir() else package.parent / "identities"
