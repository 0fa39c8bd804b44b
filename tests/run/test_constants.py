"""An unknown constant, and the repair of a refuted bound: finding, storing and forging them."""

import copy
import json
import math
import time
from fractions import Fraction

import pytest

from verify import *
from verify.language.bounds import numeric_factor
from verify.language.unknown import trend
from verify.refute.repair.recognition import recognised, rounded
from verify.run.constants import find_constant
from verify.run.engines import Attempt, proof_task

d, n, k = dimensions("d"), index("n"), index("k")
(a, b, C), (c, L, s) = reals("a b C"), positives("c L s")
u, best = vectors("u x*", d)
f = function("f", d)
CONVEX = [convex(f), smooth(f, 1), minimises(best, f)]
x = gradient_descent(f, step=1, start=u)


def gap(w):
    return f(w) - f(best)


def found(stated):
    task = proof_task(stated, 60)
    return task.function(*task.arguments, time.monotonic() + 60)


BEST = {
    "a root": (
        claim(gap(u - sqrt(2) * f.grad(u)) <= c * norm(u - best) ** 2, given=CONVEX, find=c),
        ("least", "(-1 + 2*sqrt(2))/14", "130601/1000000"),
    ),
    "a rate": (
        claim(
            norm(x[n] - best) ** 2 <= c**n * norm(u - best) ** 2,
            given=[*CONVEX, strongly_convex(f, rational(1, 10))],
            find=c,
        ),
        ("least", "81/100", "809999/1000000"),
    ),
    "a gain": (
        claim(
            f(u - f.grad(u) / L) <= f(u) - C * norm(f.grad(u)) ** 2 / L, given=smooth(f, L), find=C
        ),
        ("greatest", "1/2", "500001/1000000"),
    ),
    "a bracket": (claim(a**4 - a >= C, find=C), ("greatest", "-11813/25000", "-1181/2500")),
    "a factor below 0": (
        claim(-1 <= C * (a - 2), given=[a >= 0, a <= 1], find=C),
        ("greatest", "1/2", "500001/1000000"),
    ),
}


@pytest.mark.parametrize("name", BEST)
def test_the_best_value_is_proved_and_one_beside_it_refuted(name):
    stated, expected = BEST[name]
    attempt = found(stated)
    constant = attempt.constant
    assert (constant.best, constant.value.text, constant.fails_at) == expected
    assert attempt.checked and constant.violation.outcome == "refuted"


def test_without_a_proof_the_value_is_the_best_that_is_not_refuted():
    stated, asked = claim(a * b <= C * (a**2 + b**2), find=C), []

    def only(factor):
        def prove(claim, deadline):
            asked.append(text := str(claim.statement.conclusions[0]))
            return found(claim) if f"<= {factor}*" in text else Attempt()

        return find_constant(stated, C.node, prove, time.monotonic() + 60)

    unproved = only(None)
    assert (unproved.checked, unproved.constant.value.text) == (None, "1/2") and len(asked) == 3
    looser = asked[1].split()[2].partition("*")[0]
    assert only(looser).constant.value.text == looser != "1/2"


def test_a_search_that_runs_out_of_time_gives_no_value():
    stated = claim(a * b <= C * (a**2 + b**2), find=C)
    assert find_constant(stated, C.node, None, time.monotonic()) == Attempt(timed_out=True)


@pytest.mark.parametrize(
    ("conclusion", "sign"),
    [
        (a * b <= C * (a**2 + b**2), 1),
        (a**2 <= b**2 / (1 + c * n), -1),
        (exists(k <= n, gap(x[k]) <= c * gap(u)), 1),
        (forall(k, gap(x[k]) <= c**k), 1),
        (a <= exp(-c * n), -1),
        (smooth(f, c), 1),
        (strongly_convex(f, c), -1),
        (implies(s <= c / L, a >= 0), -1),
    ],
    ids=str,
)
def test_the_form_of_a_claim_shows_which_way_is_easier(conclusion, sign):
    statement = claim(conclusion).statement
    (unknown,) = (v for v in statement.variables if v.name in "cC")
    assert trend(statement, unknown).sign == sign


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (
            lambda: claim(gap(u - c * f.grad(u)) <= 1, given=CONVEX, find=c),
            "parameter of the method",
        ),
        (lambda: claim(a * b <= c * a**2 + b**2 / c, find=c), "does not show"),
        (lambda: claim(a <= C**2, find=C), "positives"),
        (lambda: claim(a <= 1 / C, find=C), "positives"),
        (lambda: claim(a == c, find=c), "does not show"),
        (lambda: claim(a <= c, given=a <= c, find=c), "does not show"),
        (lambda: claim(exists(k <= n, 1 <= c * (k - a)), find=c), "does not show"),
        (lambda: claim(total(exp(C * u)) >= 3, find=C), "does not show"),
        (lambda: claim(a >= 0, given=C * u <= best, find=C), "does not show"),
        (lambda: claim(a <= c, c <= b, find=c), "two claims"),
        (lambda: claim(a <= 1, find=c), "does not mention"),
        (lambda: claim(a <= n, find=n), "one number"),
        (lambda: claim(a <= c, find=[c]), "one number"),
        (lambda: claim(a <= c, find=2 * c), "one number"),
        (lambda: erratum(a <= c, find=c), "not an erratum"),
        (lambda: claim(a <= 1, by=claim(a <= c, find=c)), "cannot be cited"),
    ],
)
def test_misuse_is_named(misuse, words):
    with pytest.raises(StatementError, match=words):
        misuse()


def test_recognition_takes_only_what_is_too_simple_for_chance():
    def texts(value, error):
        return [str(x.formula) for x in recognised(value, error)]

    assert texts(0.07142857, 1e-8) == ["1/14"]
    assert texts(-math.sqrt(3) / 2, 1e-8) == ["-sqrt(3)/2"]
    assert texts(1.61803, 1e-5) == ["(1 + sqrt(5))/2"]
    assert texts(math.pi, 1e-9) == texts(2 ** (1 / 3), 1e-9) == []
    assert [rounded(-0.4724, 2, side) for side in (-1, 1)] == [
        Fraction(-48, 100),
        Fraction(-47, 100),
    ]


@pytest.mark.parametrize(
    ("conclusion", "was", "mended"),
    [
        (a <= rational(49, 50) * L * b / 14, "7/100", "a <= c*L*b"),
        (3 * a * b <= a**2 + b**2, "3", "c*a*b <= a^2 + b^2"),
        (2 / (n + 1) >= a, "2", "c/(n + 1) >= a"),
        (exists(k <= n, a <= b / k), "1", "for some k with k <= n: a <= c*b/k"),
    ],
    ids=str,
)
def test_the_numeric_factor_of_a_bound(conclusion, was, mended):
    factor = numeric_factor(claim(conclusion).statement, 0)
    assert (str(factor.was), str(factor.opened)) == (was, mended)


CLAIMS = """
    c, d = positives("c"), dimensions("d")
    (u, best), f = vectors("u x*", d), function("f", d)
    given = [smooth(f, 1), minimises(best, f)]
    slope = minimum(norm(f.grad(u)) ** 2, norm(f.grad(u - f.grad(u))) ** 2)
    asked = claim(slope <= c * (f(u) - f(best)), given=given, find=c)
    wrong = claim(3 * x * y <= x**2 + y**2)
    hopeless = claim(x**4 <= c * x**2, find=c)
"""


def test_a_run_stores_shows_replays_and_gates_them(project):
    project.claims(CLAIMS)
    assert project.verify("run --trials 3 --update-baseline") == 1
    assert project.verdicts() == {
        "paper.asked": "proved",
        "paper.wrong": "refuted",
        "paper.hopeless": "inconclusive",
    }
    assert "least c: 4/5 is proved, and 0.799999 is refuted" in project.out
    assert "repair: with 2 for the factor 3, the kernel proves 2*x*y <= x^2 + y^2" in project.out
    assert "no value of c seems to hold" in project.out
    reports = project.root / "reports"
    assert "Proposed repair" in (reports / "violations.md").read_text("utf-8")
    assert project.verify("replay reports/results.json") == 0
    assert "least c: 4/5 is proved" in project.out
    assert "as asked: min" in project.out and "<= c*(f(u)" in project.out

    results = project.results()
    asked, wrong = (results["claims"][place] for place in (0, 1))
    assert "4/5*(f(u)" in asked["text"]
    forgeries = [
        (0, ["constant", "fails_at"], "4/5", "no witness shows"),
        (0, ["constant", "best"], "greatest", "do not enclose"),
        (0, ["constant", "value", "text"], "1/2", "is shown as"),
        (0, ["constant", "value", "terms"], [["number", [], "1/2"]], "not its question"),
        (0, ["constant", "question"], wrong["statement"], "does not stand"),
        (1, ["findings", "repair", "factor", "terms"], [["number", [], "5/2"]], "another factor"),
        (1, ["findings", "repair", "was"], "4", "not shown as"),
        (1, ["findings", "repair", "certificate"], asked["certificate"], "does not stand"),
    ]
    for place, (*path, last), value, words in forgeries:
        forged = holder = copy.deepcopy(results["claims"][place])
        for key in path:
            holder = holder[key]
        holder[last] = value
        project.write("forged.json", json.dumps({**results, "claims": [forged]}))
        assert project.verify("replay forged.json") == 1
        assert words in project.out

    (baseline,) = project.root.rglob("baseline.json")
    stored = json.loads(baseline.read_text("utf-8"))
    for text, about, status in (("4/5", 0.8, 0), ("1", 1.0, 0), ("3/4", 0.75, 1)):
        constant = stored["claims"][0]["constant"]
        constant["about"], constant["value"]["text"] = about, text
        project.write("gate.json", json.dumps(stored))
        assert project.verify("run -k asked --trials 3 --baseline gate.json --reuse") == status
        assert (f"went from {text} to 4/5" in project.out) == (text != "4/5")
    assert "Its file has changed" not in json.dumps(project.results())
