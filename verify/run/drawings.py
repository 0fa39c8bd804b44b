"""The drawings that a report needs: from memory where a claim has not changed, else by workers."""

from verify.report.sheets import Drawing, Drawings, Sheet, sheets
from verify.results import Run
from verify.run.memory import Memory
from verify.run.work import BACKSTOP_SECONDS
from verify.run.workers import Pool, Task, completed

DRAWING = "verify.report.drawing"


def drawings(run: Run, memory: Memory, pool: Pool | None) -> Drawings:
    """With no pool, this process draws."""
    found: dict[str, Drawing] = {}
    missing = []
    for sheet in sheets(run):
        journal = memory.journal(sheet.claims[0].id, "drawing", sheet, dict[str, Drawing])
        if remembered := memory.recall(journal):
            found |= remembered[0]
        else:
            missing.append((sheet, journal))
    missing.sort(key=lambda item: len(item[0].claims), reverse=True)
    tasks = (
        (place, Task(_draw, (sheet,), BACKSTOP_SECONDS, DRAWING))
        for place, (sheet, _) in enumerate(missing)
    )
    outcomes = dict(completed(pool, tasks)) if pool else {}
    for place, (sheet, journal) in enumerate(missing):
        # What a worker failed to draw is drawn here, where a damaged record raises its own error.
        drawn = (outcomes[place].value if pool else None) or _draw(sheet)
        journal.write([dict(drawn)])
        found |= drawn
    return found


def _draw(sheet: Sheet, deadline: float | None = None) -> Drawings:
    from verify.report.drawing import draw

    return draw(sheet)
