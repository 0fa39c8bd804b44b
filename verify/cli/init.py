"""`verify init`: a folder for a paper, with claims that pass at once."""

from argparse import Namespace
from importlib.resources import files
from pathlib import Path
from shlex import quote

from verify.results.files import InputError, write_atomically


def main(options: Namespace) -> int:
    folder = Path(options.paper)
    # A bare name goes where `verify run` and pytest look; a path is taken as it is.
    if len(folder.parts) <= 1 and not folder.is_absolute():
        folder = Path("identities") / (
            folder.name if folder.name not in ("", "identities") else "paper"
        )
    wanted = {folder / "claims.py": "claims.py.txt"}
    if options.github:
        wanted[Path(".github/workflows/verify.yml")] = "verify.yml"
    missing = {path: template for path, template in wanted.items() if not path.exists()}
    if not missing:
        raise InputError(f"{folder / 'claims.py'} exists already, and was left as it is.")
    for path, template in missing.items():
        write_atomically(path, (files("verify.cli") / "templates" / template).read_text("utf-8"))
        print(f"Wrote {path}")
    print(f"Next: verify run {quote(str(folder))}")
    return 0
