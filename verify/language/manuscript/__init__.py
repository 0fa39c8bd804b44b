"""Reads a paper's LaTeX source into statements and formulas. It never runs TeX."""

from dataclasses import replace
from pathlib import Path

from verify.language.errors import StatementError
from verify.language.manuscript.records import Formula, Label, Manuscript, Place, Theorem

__all__ = ["Formula", "Label", "Manuscript", "Place", "Theorem", "open_manuscript"]


def open_manuscript(path: Path) -> Manuscript:
    """Read a .tex file, a folder or an arXiv archive."""
    # Imported here, so that only those who read a source load the LaTeX library.
    from verify.language.manuscript.document import Document
    from verify.language.manuscript.folder import Archive, Folder, is_archive
    from verify.language.manuscript.limits import UnreadableError

    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            raise StatementError(f"{path} is neither a file nor a folder.")
        if path.is_dir() or is_archive(path):
            folder = (Folder if path.is_dir() else Archive)(path.resolve())
            main, others = folder.main_file()
        elif path.suffix.lower() == ".pdf":
            raise StatementError(f"{path} is a PDF. Give the paper's LaTeX source.")
        else:
            folder, main, others = Folder(path.resolve().parent), path.resolve().name, []
        manuscript = Document(folder, main).read(folder.read(main) or "")
    except OSError as error:
        raise StatementError(f"{path} cannot be read: {error.strerror}.") from None
    except UnreadableError as error:
        raise StatementError(f"{path} cannot be read: {error}.") from None
    notes = [
        (Place(other, 1), f"it is a document apart from {main}, and is not read")
        for other in others
    ]
    return replace(manuscript, problems=(*manuscript.problems, *notes))
