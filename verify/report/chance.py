"""The steps about randomness, in words."""

from typing import TypeAlias

from verify.kernel import certificate as steps
from verify.kernel.logic import head
from verify.kernel.rules import infer
from verify.language.operators.chance import CHANCE, OUTCOME
from verify.language.syntax.node import Node
from verify.language.typesetting.boxes import Line, words
from verify.report.origins import INTEGRABLE, Origin, Origins, minor
from verify.report.tidying import TidyFormulas

Prose: TypeAlias = tuple[str | Line, ...]
ChanceStep: TypeAlias = (
    steps.Persist | steps.Recall | steps.Separate | steps.Resample | steps.Transfer | steps.Draw
)


def sampled(step: steps.Sample, origins: Origins, formula: TidyFormulas) -> Prose:
    """Each fact keeps its origin at the outcome, which is named only if it is not the first."""
    denied = [fact for fact in step.facts if head(fact).op == "not"]
    in_order = [*(fact for fact in step.facts if fact not in denied), *denied]
    for fact, there in zip(in_order, infer(step).gives, strict=True):
        origins.record(there, origins[fact])
    name = () if formula.fix(step.outcome) is OUTCOME else (" ", formula(step.outcome))
    how = ", drawn given " if step.measure.op == "given_past" else ", drawn from "
    source = () if step.measure is CHANCE else (how, formula(step.measure), ",")
    fails = [fact for fact in denied if not origins[fact].is_goal]
    ending = " and the denied one fails." if fails else "."
    return ("Fix an outcome", *name, *source, " at which the almost sure facts hold", ending)


def told(step: ChanceStep, origin: Origin, formula: TidyFormulas) -> tuple[Origin, Prose]:
    """The origin of what the step gives, from that of what it uses, and what a reader must hear."""
    gives = infer(step).gives
    match step:
        case steps.Recall(known, time):
            said = (formula(known), " is decided before time ", formula(time))
            reason = Origin(words("what is known from the past"), False)
            return reason, (*said, ", so it is a constant given the past.")
        case steps.Separate():
            ending = ", as they depend on different members of an independent family."
            return Origin(words("independence")), (formula(gives[0]), ending)
        case steps.Resample(fact, integrand):
            first, second = map(formula, fact.args[0].args)
            mean = ("By independence, the mean of ", formula(integrand), " is taken over ")
            return Origin(words("Fubini's theorem")), (
                *mean,
                first,
                ", and then over ",
                second,
                ".",
            )
        case steps.Transfer(fact):
            law = words("the law of ") + formula(fact.args[0])
            return Origin(law), ("By ", law, ", ", formula(_equation(gives[-1])), ".")
        case steps.Draw():
            return minor("the new draw"), (
                "Take a new draw: ",
                formula(gives[0]),
                ".",
            )
    return origin, ()


def described(probability: Node, origins: Origins) -> None:
    finite, as_mean = infer(steps.Describe(probability)).gives
    origins.record(finite, INTEGRABLE)
    origins.record(as_mean, Origin(words("a probability as the mean of an indicator")))


def _equation(fact: Node) -> Node:
    """Without the conditions that its means are finite."""
    return fact if fact.op == "eq" else _equation(fact.args[-1])
