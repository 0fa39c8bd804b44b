"""Methods that reduce variance, spelled unlike the catalogue, each beside a planted error."""

import pytest

from verify import *
from verify.kernel.checker import check
from verify.prove.search import find_proof

m, dim, inner_steps = dimensions("m dim M")
β, α, h = positives("β α h")
k, j, N = index("k j N")
w0, star, a, b = vectors("w_0 w* a b", dim)
E = expectation

terms, pick = function_sequence("ℓ", dim), draws("pick", choice(m))


def square(vector):
    return inner(vector, vector)


def mean(term):
    return summation(j, 0, m - 1, term / m)


risk = define("R", dim, lambda w: mean(terms[j](w)))
SMOOTH = forall(j, smooth(terms[j], β))
CONVEX = [SMOOTH, forall(j, convex(terms[j])), minimises(star, risk)]
STRONG = [*CONVEX, strongly_convex(risk, α)]
EACH_STRONG = [SMOOTH, forall(j, strongly_convex(terms[j], α))]
distance, first_gap = square(w0 - star), risk(w0) - risk(star)


def corrected(drawn, point, snapshot):
    return risk.grad(snapshot) + terms[drawn].grad(point) - terms[drawn].grad(snapshot)


def svrg(when=lambda k: k):
    return recurrence("w", w0, lambda k, w: w - h * corrected(pick[when(k)], w, w0))


def saga(size, when=lambda k: k, then=lambda point: point):
    """The points, and the average divergence of the table."""

    def step(k, w, table):
        row = pick[when(k)]
        slope = terms[row].grad(w) - terms[row].grad(table[row]) + mean(terms[j].grad(table[j]))
        return [then(w - size * slope), table - outer(basis(row, m), table[row] - w)]

    w, table = recurrence("w A", [w0, outer(ones(m), w0)], step)
    return w, lambda k: mean(bregman(terms[j])(table[k][j], star))


def unbiased(c=1):
    return claim(E(corrected(pick[k], a, b)) == c * risk.grad(a))


def error_without_convexity():
    error = corrected(pick[k], a, b) - risk.grad(a)
    return claim(E(square(error)) <= β**2 * square(a - b), given=SMOOTH)


def second_moment(c=1):
    gaps = risk(a) + risk(b) - 2 * risk(star)
    return claim(E(square(corrected(pick[k], a, b))) <= c * 4 * β * gaps, given=CONVEX)


def second_moment_with_a_free_weight():
    weight = positives("s")
    gaps = (1 + weight) * (risk(a) - risk(star)) + (1 + 1 / weight) * (risk(b) - risk(star))
    return claim(E(square(corrected(pick[k], a, b))) <= 2 * β * gaps, given=CONVEX)


def centred_by_one_sum():
    table = matrix("G", m, dim)
    centred = terms[pick[k]].grad(a) - table[pick[k]] - mean(terms[j].grad(a) - table[j])
    return claim(E(square(centred)) <= mean(square(terms[j].grad(a) - table[j])))


def one_term_replaced():
    new, old = terms[j].grad(a), terms[j].grad(b)
    after = square(terms[pick[k]].grad(a)) + mean(square(where(j == pick[k], new, old)))
    return claim(E(after) == (1 + 1 / m) * mean(square(new)) + (1 - 1 / m) * mean(square(old)))


def epoch_that_halves(c=1, when=lambda k: k):
    gaps = summation(k, 0, inner_steps - 1, E(risk(svrg(when)[k]) - risk(star)))
    given = [*STRONG, h == 1 / (10 * β), inner_steps >= 50 * β / α]
    return claim(gaps / inner_steps <= c * first_gap / 2, given=given)


def average_of_an_epoch():
    average = summation(k, 0, inner_steps - 1, svrg()[k]) / inner_steps
    rate = (1 / (α * h * inner_steps) + 2 * β * h) / (1 - 2 * β * h)
    given = [*STRONG, 2 * β * h < 1]
    return claim(E(risk(average)) - risk(star) <= rate * first_gap, given=given)


def loopless(c=1):
    coin = draws("coin", choice(2, weights=[1, m - 1]))
    w, _ = recurrence(
        "w v",
        [w0, w0],
        lambda k, w, v: [w - corrected(pick[k], w, v) / (6 * β), where(coin[k] == 0, w, v)],
    )
    rate = maximum(1 - α / (6 * β * c), 1 - 1 / (2 * m * c))
    start = distance + m / (9 * β**2) * mean(square(terms[j].grad(w0) - terms[j].grad(star)))
    return claim(E(square(w[N] - star)) <= rate**N * start, given=STRONG)


def table_of_gradients():
    def step(k, w, table):
        change, stored = terms[pick[k]].grad(w) - table[pick[k]], table.T @ ones(m) / m
        return [w - h * (change + stored), table + outer(basis(pick[k], m), change)]

    w, table = recurrence("w G", [w0, matrix("G_0", m, dim)], step)

    def potential(k):
        stale = summation(j, 0, m - 1, square(table[k][j] - terms[j].grad(star)))
        return square(w[k] - star) + 4 * h**2 * stale

    rate = maximum(1 - h * α, 1 - 1 / (2 * m))
    return claim(E(potential(N)) <= rate**N * potential(0), given=[*STRONG, 6 * β * h <= 1])


def table_of_points(
    c=1, when=lambda k: k, then=lambda point, _: point, optimal=CONVEX[-1], hint=False
):
    size = 1 / (2 * α * m + 2 * β)
    w, stale = saga(size, when, lambda point: then(point, size))
    start = distance + 2 * m * size * (first_gap - inner(risk.grad(star), w0 - star))
    return claim(
        E(square(w[N] - star)) <= (1 - size * α / c) ** N * start,
        given=[*EACH_STRONG, optimal],
        by=[2 * size * (1 - size * α) * m * stale(k) + square(w[k] - star)] if hint else [],
    )


def proximal_table():
    penalty = closed_convex("r", dim)
    optimal = is_subgradient(-risk.grad(star), penalty, star)
    return table_of_points(
        then=lambda point, size: prox(penalty, point, size), optimal=optimal, hint=True
    )


def convex_table():
    w, _ = saga(1 / (3 * β))
    gaps = summation(k, 0, N - 1, E(risk(w[k]) - risk(star)))
    return claim(gaps <= 8 * β * distance + 4 * m * first_gap, given=CONVEX)


def is_proved(stated):
    proof = find_proof(stated)
    return proof is not None and not check(stated.statement, proof).vacuous


def test_the_corrected_gradient_is_unbiased():
    assert is_proved(unbiased())
    assert find_proof(unbiased(2)) is None


@pytest.mark.parametrize(
    "bound",
    [
        error_without_convexity,
        second_moment_with_a_free_weight,
        centred_by_one_sum,
        one_term_replaced,
    ],
)
def test_a_mean_over_one_draw_is_proved(bound):
    assert is_proved(bound())


@pytest.mark.slow
@pytest.mark.parametrize("bound", [second_moment, loopless, table_of_points])
def test_a_bound_is_proved_but_not_one_four_times_as_good(bound):
    assert is_proved(bound())
    assert find_proof(bound(rational(1, 4))) is None


@pytest.mark.slow
def test_an_epoch_halves_the_gap_but_does_not_divide_it_by_two_hundred():
    assert is_proved(epoch_that_halves())
    assert find_proof(epoch_that_halves(rational(1, 100))) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "bound", [average_of_an_epoch, table_of_gradients, proximal_table, convex_table]
)
def test_a_variant_is_proved(bound):
    assert is_proved(bound())


@pytest.mark.slow
@pytest.mark.parametrize("bound", [epoch_that_halves, table_of_points])
def test_a_reused_sample_is_not_taken_for_a_new_one(bound):
    assert find_proof(bound(when=lambda _: 0)) is None
