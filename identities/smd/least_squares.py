"""Azizan and Hassibi, Section 3: SGD on the square loss of a linear model.

The text we hold has lost its displayed formulas, so its statements are reconstructed from the
prose. Steps count from 1, so x[0] and y[0] play no part.
"""

from verify import *

m = dimensions("m")
η = positives("η")
t, i, T = index("t i T")
x, y = sequence("x", m), sequence("y")
w, w_0, Δ = vectors("w w_0 Δ", m)

sgd = recurrence("w", w_0, lambda t, w: w + η * (y[t + 1] - inner(x[t + 1], w)) * x[t + 1])
step = named("i", t + 1)


def v(i):
    return y[i] - inner(x[i], w)


def e(i):
    return y[i] - inner(x[i], sgd[i - 1])


def e_p(i):
    return inner(x[i], w) - inner(x[i], sgd[i - 1])


def each_step(proposition):
    return forall([i, i >= 1, i <= T], proposition)


def Σ(term):
    return summation(i, 1, T, term)


equation_6 = claim(
    sqrt(η) * v(step) == sqrt(η) * e(step) - sqrt(η) * e_p(step),
    trials=5,
    title="Equation 6 (reconstructed)",
)

equation_7 = claim(
    w - sgd[step] == w - sgd[step - 1] - η * e(step) * x[step],
    trials=5,
    title="Equation 7 (reconstructed)",
)

lemma_1 = claim(
    norm(w - sgd[step - 1]) ** 2 + η * v(step) ** 2
    == norm(w - sgd[step]) ** 2
    + η * (1 - η * norm(x[step]) ** 2) * e(step) ** 2
    + η * e_p(step) ** 2,
    trials=5,
    title="Lemma 1 (reconstructed): each step of SGD conserves uncertainty",
)

uncertainty = norm(w - w_0) ** 2 + η * Σ(v(i) ** 2)
error = norm(w - sgd[T]) ** 2 + η * Σ(e_p(i) ** 2)

lemma_2 = claim(
    uncertainty == error + η * Σ((1 - η * norm(x[i]) ** 2) * e(i) ** 2),
    trials=5,
    rests_on=lemma_1,
    title="Lemma 2 (reconstructed): the fundamental identity of SGD",
)

outline = [
    forall(
        t <= T,
        norm(w - sgd[t]) ** 2 + η * summation(i, 1, t, e_p(i) ** 2)
        <= norm(w - w_0) ** 2 + η * summation(i, 1, t, v(i) ** 2),
    ),
    error <= uncertainty,
]

theorem_3 = claim(
    error / uncertainty <= 1,
    given=[each_step(η * norm(x[i]) ** 2 <= 1), uncertainty > 0],
    by=outline,
    trials=5,
    title="Theorem 3 (reconstructed), upper bound: SGD's worst-case ratio is at most 1",
)

# Nature sends the labels of w_0, whatever the true weights, so the estimates are a fixed sequence.
estimate = sequence("ŵ", m)


def error_at(w):
    return norm(w - estimate[T]) ** 2 + η * Σ(inner(x[i], w - estimate[i - 1]) ** 2)


def uncertainty_at(w):
    return norm(w - w_0) ** 2 + η * Σ(inner(x[i], w_0 - w) ** 2)


def predicted(w):
    return Σ(inner(x[i], w - estimate[i - 1]) ** 2) - Σ(inner(x[i], w_0 - w) ** 2)


theorem_3_lower = claim(
    (error_at(w_0 + Δ) >= uncertainty_at(w_0 + Δ)) | (error_at(w_0 - Δ) >= uncertainty_at(w_0 - Δ)),
    by=[predicted(w_0 + Δ) + predicted(w_0 - Δ) >= 0],
    trials=5,
    title="Theorem 3 (reconstructed), lower bound: every estimator's worst-case ratio is at "
    "least 1",
    note="Nature sends the labels of w₀, so any estimator's outputs ŵ are the same for all true "
    "weights. For every Δ ≠ 0, one of w₀ ± Δ then gives a ratio of at least 1.",
)

interpolates = each_step(y[i] == inner(x[i], w))

equation_11 = claim(
    norm(w - w_0) ** 2 == norm(w - sgd[T]) ** 2 + η * Σ((2 - η * norm(x[i]) ** 2) * e(i) ** 2),
    given=[interpolates],
    by=forall(
        t <= T,
        norm(w - w_0) ** 2
        == norm(w - sgd[t]) ** 2 + η * summation(i, 1, t, (2 - η * norm(x[i]) ** 2) * e(i) ** 2),
    ),
    trials=5,
    rests_on=lemma_2,
    title="Equation 11 (reconstructed): the identity when w fits the data",
)

μ = positives("μ")

step_size_condition = claim(
    η * μ * Σ(e(i) ** 2) <= norm(w - w_0) ** 2,
    given=[interpolates, each_step(η * norm(x[i]) ** 2 <= 2 - μ)],
    trials=5,
    title="Section 3 (reconstructed): for η < 2/‖xᵢ‖² the innovations are square-summable",
    note="The bound does not depend on T, so eᵢ → 0. The slack in the step size is μ.",
)

point, label = vectors("x", m), reals("y")
repeated = recurrence(
    "w", w_0, lambda t, w: w + 2 / norm(point) ** 2 * (label - inner(point, w)) * point
)

step_size_limit = claim(
    label - inner(point, repeated[t + 1]) == -(label - inner(point, repeated[t])),
    given=[norm(point) ** 2 > 0],
    trials=5,
    title="Section 3: at η = 2/‖x‖² the innovation flips its sign for ever",
    note="So the paper's strict inequality is needed.",
)

# With w ~ N(w₀, η) and standard normal noise, the density of w and the labels is proportional to
# exp(−uncertainty/(2η)). The mean of exp(θ·cost) is the integral of exp(θ·cost) times that.
θ = positives("θ")


def log_integrand(w):
    """For the cost ‖w − ŵ_T‖²/η + Σe_p². Given the labels, an estimator is a fixed sequence."""
    return θ * error_at(w) / η - (norm(w - w_0) ** 2 / η + Σ((y[i] - inner(x[i], w)) ** 2)) / 2


exponential_cost_any_estimator = claim(
    log_integrand(w_0 + Δ) + log_integrand(w_0 - Δ)
    >= 2 * log_integrand(w_0) + (2 * θ - 1) * norm(Δ) ** 2 / η,
    given=[θ >= rational(1, 2)],
    trials=5,
    title="The exponential cost, a reading that holds: with Theorem 3's error as the cost, no "
    "estimator keeps its mean finite for an exponent above 1/2",
    note="The display is lost; here the cost is exp(θ(‖w − ŵ_T‖²/η + Σe_p²)). Shown is the "
    "logarithm of the integrand of its mean. Whatever the labels, it does not fall at both of "
    "w₀ ± Δ, so the integral over w is infinite. That includes θ = 1/2, so the paper's exponent "
    "is the threshold itself (exponential_cost_below_half).",
)

exponential_cost_below_half = claim(
    θ * error / η - uncertainty / (2 * η) <= (θ - rational(1, 2)) * uncertainty / η,
    given=[each_step(η * norm(x[i]) ** 2 <= 1)],
    trials=5,
    title="With Theorem 3's error as the exponential cost, SGD keeps its mean finite for every "
    "exponent below 1/2",
    note="The logarithm of the integrand is then at most a negative multiple of the uncertainty.",
)

# The cost e_p² of a single step, with one weight.
feature, deviation = reals("x Δ")
integrand = θ * (feature * deviation) ** 2 - deviation**2 / (2 * η)

exponential_cost = erratum(
    integrand >= 0,
    given=[θ > rational(1, 2), η * feature**2 <= 1, feature != 0],
    repair=exponential_cost_any_estimator,
    title="The exponential cost, a reading that fails: with the prediction errors alone as the "
    "cost, no exponent above 1/2 keeps its mean finite at a fixed horizon",
    note="This refutes one guess of ours at a lost display, not the paper. The guess is "
    "exp(θ Σe_p²), shown for one step. Its mean is infinite exactly when the integrand, whose "
    "logarithm is shown, does not decay. In the experiments its threshold too falls to 1/2 as the "
    "horizon grows.",
)

exponential_cost_repaired = claim(
    integrand >= 0,
    given=[2 * θ * η * feature**2 >= 1],
    trials=5,
    title="With the prediction error of one step as the exponential cost, its mean is infinite "
    "from the exponent 1/(2ηx²) on",
)

exponential_cost_optimal = not_checked(
    "SGD minimises the expected exponential cost",
    "The display is lost, and a minimum over all estimators cannot be stated. The experiments "
    "measure SGD's cost and its critical exponent.",
)
