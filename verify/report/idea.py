"""The sentence with which a proof opens: its method, and what it draws on."""

from collections.abc import Iterable, Sequence

from verify.kernel import certificate as steps
from verify.kernel.checker import all_steps
from verify.report.chance import Prose
from verify.report.origins import MEAN_VALUE, SUMMING, Kind, Origin, listed, salient
from verify.report.passages import Passage, flattened
from verify.report.routine import is_arithmetic


def idea(
    proof: steps.Proof,
    passages: Sequence[Passage],
    sources: Iterable[Origin],
    invariant: Prose,
    lemmas: Sequence[Passage],
) -> Prose:
    """`invariant` says what the proof's first induction shows, if it has one."""
    used = [s for s in salient(sources) if s.kind not in (Kind.STEP, Kind.ASSUMPTION)]
    method = invariant or _outline(proof, used, lemmas) or (_method(proof, passages),)
    used = [source for source in used if invariant or source not in (SUMMING, MEAN_VALUE)]
    main = [source for source in used if source.kind is not Kind.HYPOTHESIS]
    shown = main if main[2:] else used
    return (*method, " The proof draws on ", listed(shown), ".") if shown else method


def _outline(proof: steps.Proof, used: Sequence[Origin], lemmas: Sequence[Passage]) -> Prose:
    rules = {type(step) for step in all_steps(proof)}
    if steps.Sample in rules:
        return ("Argue at one outcome, and then take means.",)
    if SUMMING in used:
        return ("Show an inequality for one coordinate, and sum it over the coordinates.",)
    if steps.FirstTime in rules:
        return ("Look at the first time at which a continuous quantity reaches its level.",)
    if MEAN_VALUE in used:
        return ("Compare derivatives, by the mean value theorem.",)
    if lemmas:
        key = max(reversed(lemmas), key=lambda lemma: sum(1 for _ in flattened([lemma])))
        return (f"The work is in step {key.label}, which shows that ", *key.prose, ".")
    return ("Argue by induction.",) if steps.Induction in rules else ()


def _method(proof: steps.Proof, passages: Sequence[Passage]) -> str:
    rules = {type(step) for step in all_steps(proof)}
    if passages[1:] and passages[-1].label:
        return "Show each part in turn."
    if any(passage.sum and passage.sum.direct for passage in flattened(passages[-1:])):
        return "Write the gap between the two sides as a sum of nonnegative terms."
    if steps.Subdivide in rules:
        return "Reduce it to numbers, and bound those by interval arithmetic."
    if steps.Combine in rules or is_arithmetic(proof):
        return "Suppose not, and add up known inequalities to a contradiction."
    return "Expand the definitions, and compare the two sides."
