"""Early-Stopped Mirror Descent, Section 4.2: Theorem 4."""

from hyperbolic_entropy_proofs import equation_11
from l1_descent import *
from l1_events import *
from mirror_descent import theorem_2

from verify import *


def succeeds_often(logarithm):
    # The stopping time may depend on the data, so the event is that some allowed step will do.
    success = exists(t <= horizon, r(a[t]) <= 36 * rate * logarithm)
    return probability(success, ξ, P) >= 1 - 2 * exp(-n * c) - 1 / (8 * d**3)


theorem_4_repaired = claim(
    succeeds_often(repaired_log),
    given=[sub_gaussian(P, σ), design, step_size(repaired_log), nondegenerate],
    by=[event_A_1, event_A_2_repaired, theorem_4_on_events, κ > 0, log(d) > 0],
    title="Theorem 4, for d ≥ 2, η > 0 and σ > 0, with the norm inside the logarithm",
    note="The paper leaves c open; (1 − log 2)/2 is the Chernoff exponent of the event A₁.",
)

printed_proof = [
    theorem_2,
    lemma_4_lower,
    lemma_4_upper,
    lemma_5,
    equation_11,
    event_A_1,
    event_A_2,
]

theorem_4 = erratum(
    succeeds_often(printed_log),
    given=[sub_gaussian(P, σ), σ >= 0, design, step_size(printed_log)],
    rests_on=printed_proof,
    repair=theorem_4_repaired,
    title="Theorem 4, with η = 0 and d = 1 allowed as printed",
    note="Its time bound divides by zero at those values, and it also fails at a huge norm.",
)

theorem_4_zero_step = erratum(
    succeeds_often(printed_log),
    given=[sub_gaussian(P, σ), σ >= 0, design, step_size(printed_log), η == 0],
    rests_on=printed_proof,
    repair=theorem_4_repaired,
    title="Theorem 4 at η = 0, where its time bound divides by zero",
)

theorem_4_large_norm = erratum(
    succeeds_often(printed_log),
    given=[sub_gaussian(P, σ), design, step_size(printed_log), nondegenerate],
    rests_on=printed_proof,
    repair=theorem_4_repaired,
    witness={
        n: 9,
        d: 2,
        Z: [[1, 0]] * 9,
        κ: 1,
        ref: [10**53, 0],
        σ: rational(10**53, 50),
        γ: rational(1, 45),
        η: rational(1, 120 * 10**53),
        P: {"family": "zero"},
    },
    title="Theorem 4, for d ≥ 2, η > 0 and σ > 0",
    note="For a huge α′ the iterates cannot leave the origin within the allowed steps. This is "
    "certified for our c. By a written argument, a larger n and σ defeat any other.",
)
