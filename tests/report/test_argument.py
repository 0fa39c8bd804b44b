"""A certificate that the kernel accepts is told as an argument, in the page and in LaTeX."""

import re
import shutil
import subprocess
from fractions import Fraction
from html import unescape

import pytest

from verify import *
from verify.kernel.certificate import Assume, Cite, Combine, Contradiction, Have, Instantiate, Term
from verify.kernel.checker import check
from verify.kernel.library import LIBRARY
from verify.kernel.logic import head, negate
from verify.kernel.rules import infer
from verify.kernel.storage import proof_to_json
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import number
from verify.language.typesetting.boxes import mathml
from verify.prove.search import find_proof
from verify.report.argument import argument
from verify.report.derivation import derivation
from verify.report.facts import spoken
from verify.report.passages import flattened
from verify.report.tidying import tidy
from verify.results import ClaimResult

x, y = reals("x y")
η, ρ = positives("η ρ")
n, t = dimensions("n"), index("t")
u, v = vectors("u v", n)
f = function("f", n)


def plain(line):
    text = line if isinstance(line, str) else unescape(re.sub("<[^>]*>", "", mathml(line)))
    return text.replace("\u00a0", " ")


def proved(stated, *proof):
    check(stated.statement, proof)
    statement, certificate = stated.statement.to_json(), proof_to_json(proof)
    return ClaimResult(
        id="p.claim",
        verdict="proved",
        as_expected=True,
        text="",
        title=stated.title,
        statement=statement,
        certificate=certificate,
    )


def by_sum(goal, *terms, weight=ONE):
    return Have(goal.node, (Combine((Term(weight, (negate(goal.node),)), *terms)),))


def test_a_sum_names_its_facts_and_isolates_the_goal():
    convexity, bound = strongly_convex(f, ρ).node, (η <= ρ).node
    first = Instantiate(convexity, u.node)
    second = Instantiate(infer(first).gives[0], v.node)
    goal = bregman(f)(u, v) >= η / 2 * norm(u - v) ** 2
    terms = Term(number(2), infer(second).gives), Term(ONE, (bound,), (u - v).node)
    steps = Assume(convexity), Assume(bound), first, second, by_sum(goal, *terms, weight=number(2))
    result = proved(claim(goal, given=[strongly_convex(f, ρ), η <= ρ]), *steps)
    (passage,) = argument(result, {}, 10).passages
    assert plain(passage.sum.total) == "Df(u,v)−η2‖u−v‖22"
    assert [(plain(s.product), *map(plain, s.reasons)) for s in passage.sum.summands] == [
        ("[strong convexity of f]", "Df(u,v)≥ρ2‖u−v‖22"),
        ("12⋅(ρ−η)⋅‖u−v‖22", "by hypothesis H2"),
    ]


def test_what_the_terms_leave_over_is_a_term_too():
    goal = x**2 + 3 >= 2 * x
    result = proved(claim(goal), by_sum(goal, Term(ONE, (), (x - 1).node)))
    (passage,) = argument(result, {}, 10).passages
    assert [plain(summand.product) for summand in passage.sum.summands] == ["(x−1)2", "2"]


def test_multiples_of_the_goal_are_gathered():
    goal = x**2 + 1 >= 2 * x
    terms = [Term(ONE, (negate(goal.node),), y.node)]
    terms += [Term(ONE, (), (factor * (x - 1)).node) for factor in (y, 1)]
    (passage,) = argument(proved(claim(goal), by_sum(goal, *terms)), {}, 10).passages
    assert plain(passage.sum.total) == "(1+y2)⋅(x2+1−2x)"
    assert len(passage.sum.summands) == 2


def test_a_library_fact_is_named_and_its_restatement_is_folded():
    cite = Cite("floor_bounds", (x.node,))
    restated, goal = (0 <= 2 * x - 2 * floor(x)).node, floor(x) <= x + y**2
    restate = Have(restated, (Contradiction(negate(restated)),))
    terms = Term(number(Fraction(1, 2)), (restated,)), Term(ONE, (), y.node)
    (passage,) = argument(proved(claim(goal), cite, restate, by_sum(goal, *terms)), {}, 9).passages
    assert plain(passage.sum.summands[0].product) == "12⋅[the definition of the floor]"


def test_a_proof_that_does_not_end_in_its_goal_says_that_it_is_indirect():
    goal, denial = x != x**2 + 1, head(negate((x != x**2 + 1).node))
    terms = Term(ONE, (denial,)), Term(ONE, (), (x - 0.5).node)
    result = proved(claim(goal), Have(goal.node, (Combine(terms),)))
    opening, closing = argument(result, {}, 10).passages
    assert opening.prose == ("Suppose not.",)
    assert plain(closing.sum.total) == "−34"


def test_an_induction_holds_its_base_and_its_step():
    g = recurrence("g", 1, lambda t, g: g + x**2)
    stated = claim(g[t] >= 1)
    told = argument(proved(stated, *find_proof(stated, None)), {}, 10)
    (induction,) = (p for p in told.passages if "induction" in "".join(map(plain, p.reason)))
    assert [case.label for case in induction.inside] == ["Base.", "Step."]


def test_a_very_long_proof_is_cut_short_and_says_so():
    goals = [x**2 + k**2 >= 2 * k * x for k in range(1, 41)]
    steps = [by_sum(goal, Term(ONE, (), (x - k).node)) for k, goal in enumerate(goals, start=1)]
    told = argument(proved(claim(goals), *steps), {}, 6)
    assert told.size <= 25
    assert told.left_out >= 40


@pytest.mark.parametrize(
    ("littered", "tidied"),
    [
        (t + 1 + 1, t + 2),
        (1 + t - 3, t - 2),
        (x * (t + 1 - 1) / 1, x * t),
        (y + x * (rational(1) - 1), y),
        (y + rational(-1, 2) * x, y - rational(1, 2) * x),
        (x - (y + 1), x - (y + 1)),
        (0 * u, 0 * u),
    ],
    ids=str,
)
def test_tidying(littered, tidied):
    assert tidy(littered.node) is tidied.node


@pytest.fixture
def hostile_derivation():
    z = reals(r"z}$\stop%")
    goal = z**2 + η**2 >= 2 * z * η
    stated = claim(goal, title="100% of α′ᵢ & $x_1^2$ \\end{document} #1 ~ <b>\n\n}")
    result = proved(stated, by_sum(goal, Term(ONE, (), (z - η).node)))
    return derivation(result, argument(result, {}, 10))


def test_the_derivation_holds_the_sum_and_keeps_text_as_text(hostile_derivation):
    name = r'\text{"z\}\$\textbackslash{}\textbackslash{}stop\%"}'
    assert rf"= ({name} - \eta )^{{2}}" in hostile_derivation
    assert hostile_derivation.count(r"\end{document}") == 1
    assert r"\stop" not in hostile_derivation


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_derivation_compiles(hostile_derivation, tmp_path):
    (tmp_path / "proof.tex").write_text(hostile_derivation, encoding="utf-8")
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=batchmode", "proof"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    assert (tmp_path / "proof.pdf").exists()


def story(stated):
    result = proved(stated, *find_proof(stated, None))
    return result, argument(result, {}, 80)


def said(parts):
    return "".join(map(plain, parts))


def test_a_stopping_time_explains_itself_and_the_idea_comes_first():
    g, ε = sequence("g"), positives("ε")
    stop = named("τ", first(t, g[t] <= ε))
    level = recurrence("s", 0, lambda t, s: s + g[t])
    _, told = story(claim(forall(t <= stop, level[t] >= ε * t)))
    assert re.match("Show by induction that .*t≤τ⟹st≥εt. The proof draws on", said(told.idea))
    sums = [passage.sum for passage in flattened(told.passages) if passage.sum]
    reasons = [said(summand.reasons) for one in sums for summand in one.summands]
    assert "by the definition of τ, as t+1≤τ" in reasons
    assert all(reasons)
    assert "Assume t+1≤τ." in [said(passage.prose) for passage in flattened(told.passages)]


def test_arithmetic_is_one_sentence_and_the_outline_counts_on():
    γ, a = positives("γ a")
    given = γ < minimum(a, 1) / (3 * exp(2) * n)
    _, told = story(claim(n * γ <= a, 3 * n * γ <= 1, given=given))
    assert [passage.label for passage in told.passages] == ["(1)", "(2)"]
    assert (said(told.passages[0].reason), told.passages[0].inside) == (
        "by arithmetic, from hypothesis H1",
        (),
    )


def test_a_sum_of_long_numbers_is_folded_into_a_sentence():
    goal, share = x**2 + 1 >= 2 * x, Fraction(1234567891234567, 10**19)
    terms = (Term(number(weight), (), (x - 1).node) for weight in (share, 1 - share))
    (passage,) = argument(proved(claim(goal), by_sum(goal, *terms)), {}, 10).passages
    assert said(passage.prose) == "An exact sum of 2 nonnegative terms gives this."
    assert passage.is_tedious and len(passage.inside[0].sum.summands) == 2


def test_a_term_that_vanishes_by_symmetry_says_so():
    A = matrix("A", n, n)
    goal, given = inner(u, A @ v) + x**2 >= inner(A @ u, v), symmetric(A)
    steps = Assume(given.node), by_sum(goal, Term(ONE, (), x.node))
    result = proved(claim(goal, given=given), *steps)
    told = argument(result, {}, 10)
    square, vanishing = told.passages[0].sum.summands
    assert said(square.reasons) == "a square"
    assert said(vanishing.reasons).startswith("it is 0, as A")
    assert "it is 0, as " in derivation(result, told)


def test_every_fact_of_the_library_has_a_name_to_say():
    assert spoken("ceil_bounds") == "the definition of the ceiling"
    assert spoken("hoeffding_lemma") == "Hoeffding's lemma"
    assert [name for name in LIBRARY if re.search("_|[<>]=", spoken(name))] == []
