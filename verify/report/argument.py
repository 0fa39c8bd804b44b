"""A certificate as an argument to read. Steps that only keep the books are folded away."""

from collections.abc import Mapping
from dataclasses import dataclass

from verify.kernel.checker import all_steps
from verify.kernel.normal_form import Algebra
from verify.kernel.storage import proof_from_json
from verify.language.syntax.node import Node
from verify.language.typesetting.context import definitions
from verify.language.typesetting.labels import Labels
from verify.language.typesetting.naming import folded
from verify.report import routine
from verify.report.chance import Prose
from verify.report.idea import idea
from verify.report.narrator import Narrator
from verify.report.origins import Origins
from verify.report.passages import Passage, flattened
from verify.report.tidying import TidyFormulas
from verify.report.wording import proviso, title
from verify.results import ClaimResult

HOW_TO_READ_SUMS = (
    "Each sum is an identity with no negative term on its right. "
    "A name in square brackets stands for that fact's larger side minus its smaller."
)


@dataclass(frozen=True)
class Argument:
    idea: Prose
    passages: tuple[Passage, ...]
    steps: int
    # Steps that the reader would have been shown, had there been room.
    left_out: int
    # Those that the proof uses and the statement does not.
    definitions: list[Node]
    labels: Labels

    @property
    def size(self) -> int:
        return sum(1 for _ in flattened(self.passages))

    @property
    def has_sums(self) -> bool:
        return any(passage.sum for passage in flattened(self.passages))


def argument(
    result: ClaimResult, results: Mapping[str, ClaimResult], most: int, labels: Labels | None = None
) -> Argument | None:
    """The claim's certificate, if it has one. After `most` passages only its outline is told."""
    if result.certificate is None:
        return None
    whole, statement, algebra = proof_from_json(result.certificate), result.stated(), Algebra()
    proof = routine.without_spare_steps(whole, algebra, statement.conclusions)
    titles = {results[id].stated(): title(results[id]) for id in result.uses if id in results}
    labels = labels or Labels(*statement.parts)
    formula = TidyFormulas(labels)
    narrator = Narrator(statement, titles, routine.side_conditions(proof), most, formula, algebra)
    passages = narrator.tell(proof, Origins(formula), outermost=True)
    invariant = narrator.invariant
    if result.potential:
        potential, bound = map(formula, result.potential.tree().args)
        ending = f"{proviso(result)}."
        invariant = ("The potential is ", potential, ", which stays at most ", bound, ending)
    stated = definitions(statement.parts, labels)
    own = [definition for definition in folded(*formula.shown) if definition not in stated]
    opening = idea(proof, passages, narrator.sources, invariant, narrator.lemmas)
    count = sum(1 for _ in all_steps(whole))
    return Argument(opening, passages, count, narrator.left_out, own, labels)
