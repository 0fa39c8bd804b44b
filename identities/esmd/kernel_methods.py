"""Early-Stopped Mirror Descent, Section 4.1: kernel methods, and the proof of Theorem 3.

The rows of X are the features k(x_i, ·) in a Hilbert space of any finite dimension p, so K = X Xᵀ
is any kernel matrix, and the function g_α is the vector Xᵀα.
"""

from verify import *

n, p = dimensions("n p")
η, ε, R, L, M = positives("η ε R L M")
t = index("t")
X, y = matrix("X", n, p), vectors("y", n)
α, α_2 = vectors("α α'", n)
h, g_F = vectors("h g_F", p)


def kernel_descent(K):
    """Equation 8."""
    return recurrence("α", zeros(n), lambda t, α: α - η / n * (K(α) - y))


def K(α):
    return X @ (X.T @ α)


a = kernel_descent(K)
ψ = define("ψ", n, lambda α: inner(α, K(α)))
R_n = define("R_n", n, lambda α: norm(K(α) - y) ** 2 / n)
λ_max = named("λ_max(K/n)", norm(X) ** 2 / n)

equation_8 = claim(
    ψ.grad(a[t + 1]) == ψ.grad(a[t]) - η * R_n.grad(a[t]),
    trials=5,
    title="Equation 8 is mirror descent with ψ(α) = αᵀKα",
    note="For a singular K this ψ is not a mirror map, so kernel_stopping proves Theorem 2 afresh.",
)

kernel_smoothness = chain(
    bregman(R_n)(α_2, α),
    "==", norm(K(α - α_2)) ** 2 / n,
    "<=", λ_max * ψ(α_2 - α),
    trials=5,
    title="The empirical risk is 2λ_max(K/n)-smooth in the norm of K",
)  # fmt: skip

kernel_divergence = chain(
    norm(X.T @ α_2 - X.T @ α) ** 2,
    "==", ψ(α_2 - α),
    "==", bregman(ψ)(α_2, α),
    trials=5,
    title="The divergence is the squared distance in the Hilbert space, so ρ = 2",
)  # fmt: skip

risk = define("R_n", p, lambda g: norm(X @ g - y) ** 2 / n)


def offset(g, reference, c=1):
    return risk(g) - risk(reference) + c * norm(X @ (g - reference)) ** 2 / n


def g(t):
    return X.T @ a[t]


def distance(t):
    return norm(h - g(t)) ** 2


kernel_step = claim(
    distance(t) - distance(t + 1) >= η * (risk(g(t + 1)) - risk(h) + norm(X @ (g(t) - h)) ** 2 / n),
    given=[η * λ_max <= 1],
    by=X.T @ (K(a[t]) - y),
    trials=5,
    title="Lemma 3 for any kernel matrix and any reference function",
)

τ = named("t*", first(t, offset(g(t), h) <= ε))
reach = norm(h) ** 2 + η * risk(h)

kernel_stopping = claim(
    τ <= ceil(reach / (η * ε)),
    distance(τ) <= reach,
    offset(g(τ), h) <= ε,
    given=[η * λ_max <= 1],
    by=[
        kernel_step,
        forall(
            [t >= 1, t <= τ],
            distance(t) + η * (risk(g(t)) - risk(h)) + η * ε * (t - 1) <= norm(h) ** 2,
        ),
        forall(t < τ, η * ε * t < reach),
        forall(t <= τ, distance(t) <= reach),
    ],
    trials=5,
    title="Theorem 2 for any kernel matrix and any reference function (Equation 10)",
)

fitted = named("g_α'", least_squares(X, y, R))

equation_9 = claim(
    offset(fitted, g_F) <= 0,
    risk(fitted) <= norm(y) ** 2 / n,
    norm(fitted) ** 2 <= R**2,
    given=[norm(g_F) ** 2 <= R**2],
    by=zeros(p),
    trials=5,
    title="Equation 9, with the risk and the norm of the minimiser over the ball",
)

stop = named("t*", first(t, offset(g(t), fitted) <= ε))
allowance = norm(fitted) ** 2 + η * risk(fitted)
time_bound = ceil((R**2 + (L * R + M) ** 2) / (η * ε))

theorem_3_offset = claim(
    stop <= time_bound,
    offset(g(stop), g_F, rational(1, 2)) <= ε,
    norm(g(stop) - g_F) ** 2 <= 10 * R**2 + 2 * (L * R + M) ** 2,
    given=[η <= 1, η * λ_max <= 1, norm(g_F) ** 2 <= R**2, norm(y) ** 2 <= n * M**2],
    by=[
        kernel_stopping,
        zeros(p),
        norm(fitted) ** 2 <= R**2,
        offset(fitted, g_F) <= 0,
        risk(fitted) <= M**2,
        η * risk(fitted) <= (L * R + M) ** 2,
        ceil(allowance / (η * ε)) <= time_bound,
        norm(fitted - g_F) ** 2 <= 4 * R**2,
        stop <= ceil(allowance / (η * ε)),
        offset(g(stop), fitted) <= ε,
        norm(fitted - g(stop)) ** 2 <= allowance,
        norm(g(stop) - g_F) ** 2 <= 2 * norm(fitted - g(stop)) ** 2 + 2 * norm(fitted - g_F) ** 2,
        X @ (g(stop) - 2 * fitted + g_F),
        g(stop) - 2 * fitted + g_F,
        fitted + g_F,
    ],
    trials=5,
    title="Theorem 3, its deterministic part: the time, the offset condition with c = 1/2, and "
    "the radius",
    note="The time bound has the ceiling that Theorem 2 needs. It all holds for any L > 0, because "
    "the minimiser's risk is at most M².",
)

feature = vectors("k_x", p)

theorem_3_sup_norm_repaired = claim(
    abs(inner(h, feature)) <= norm(h) * sqrt(L),
    given=[norm(feature) ** 2 <= L],
    trials=5,
    title="A function's values are at most its norm times √L",
)

theorem_3_sup_norm = erratum(
    abs(inner(h, feature)) <= norm(h) * L,
    given=[norm(feature) ** 2 <= L],
    repair=theorem_3_sup_norm_repaired,
    title="Proof of Theorem 3: a function's values are at most its norm times L",
    note="It fails only for L < 1, and the theorem survives: see theorem_3_offset.",
)

value, label = reals("g(x) y")

theorem_3_risk_bound_repaired = claim(
    (value - label) ** 2 <= (R * sqrt(L) + M) ** 2,
    given=[abs(value) <= R * sqrt(L), abs(label) <= M],
    trials=5,
    title="The loss of a function in the ball is at most (R√L + M)²",
)

theorem_3_risk_bound = erratum(
    (inner(h, feature) - label) ** 2 <= (R * L + M) ** 2,
    given=[norm(feature) ** 2 <= L, norm(h) <= R, abs(label) <= M],
    rests_on=theorem_3_sup_norm,
    repair=theorem_3_risk_bound_repaired,
    title="Proof of Theorem 3: the risk in the ball is at most (RL + M)², for n = 1",
)
