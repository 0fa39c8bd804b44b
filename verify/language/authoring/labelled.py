"""Ties a claim to the place in a paper's source where it is printed."""

import difflib
from collections.abc import Sequence

from verify.language.authoring.journal import Quotation, readings
from verify.language.claims import Printed
from verify.language.errors import StatementError
from verify.language.manuscript import Formula, Manuscript, Theorem
from verify.language.syntax.node import Node, walk
from verify.language.syntax.record import Sort


def printed(label: object, conclusions: Sequence[Node] = ()) -> Printed | None:
    """From the claim's `label`, or else from the displays that its conclusions were read from."""
    read = readings()
    # The same formula may be printed twice, and then the last one read is meant.
    quotations = {one.tree: one for one in read if isinstance(one, Quotation)}
    sources = [_source(tree, quotations) for tree in conclusions] if quotations else []
    first = next(filter(None, sources), None)
    if label is not None:
        papers = {one.files[0]: one for one in read if isinstance(one, Manuscript)}
        manuscript, entry = _labelled(label, list(papers.values()), first and first.manuscript)
    elif first and (entries := first.manuscript.labelled(first.label)):
        manuscript, entry = first.manuscript, entries[0]
        if isinstance(entry, Formula) and entry.statement is not None and not entry.in_proof:
            entry = manuscript.statements[entry.statement]
    else:
        return None
    places = (one.place if one and one.manuscript is manuscript else entry.place for one in sources)
    return Printed(manuscript, entry, tuple(places) or (entry.place,), label is not None)


def _source(conclusion: Node, quotations: dict[Node, Quotation]) -> Quotation | None:
    quoted = (quotations[n] for n in walk(conclusion) if n in quotations and n.sort is Sort.TRUTH)
    return quotations.get(conclusion) or min(quoted, key=lambda one: one.place, default=None)


def _labelled(
    label: object, papers: Sequence[Manuscript], quoted: Manuscript | None
) -> tuple[Manuscript, Theorem | Formula]:
    if not isinstance(label, str):
        raise StatementError(f'a label is a string, as in label="lem:2", not {label!r}.')
    if not papers:
        raise StatementError(f"the label {label!r} needs a paper. Call read_latex before this.")
    searched = [quoted] if quoted and quoted.labelled(label) else papers
    found = [(paper, entry) for paper in searched for entry in paper.labelled(label)]
    if len(found) == 1:
        return found[0]
    if found:
        places = " and ".join(f"{paper.folder.name}/{entry.place}" for paper, entry in found)
        raise StatementError(f"the label {label!r} stands more than once: at {places}.")
    known = [name for paper in papers for one in paper.statements for name in one.names]
    known += [name for paper in papers for one in paper.formulas for name in one.names]
    near = difflib.get_close_matches(label, known)
    advice = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    files = " or ".join(paper.files[0].name for paper in papers)
    raise StatementError(f"no statement or display of {files} has the label {label!r}.{advice}")


def default_title(title: object, where: Printed | None) -> str:
    return str(title) or (where.entry.heading if where and where.is_labelled else "")
