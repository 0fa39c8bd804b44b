"""Figures 1 to 3 of Early-Stopped Mirror Descent.

The captions give the noise as N(0, 5²) and N(0, 0.5²); the authors' code draws variances 5 and 0.5.
Step sizes, γ and the penalties' range are the code's (TomasVaskevicius/
early-stopped-mirror-descent, commit ee8b861).
"""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge, lasso_path

from experiments.common import curve, definitions, numbers
from verify import bregman, define, evaluate, first, least_squares, matrix, norm
from verify.results.experiments import Experiment, Panel, Series

paper = definitions("esmd/mirror_descent.py")
entropy = definitions("esmd/hyperbolic_entropy.py")
flow = definitions("esmd/continuous_time.py")

SAMPLES, WEIGHTS, NONZERO, STEPS, GAMMA = 200, 100, 10, 300, 1e-6
PENALTIES = np.logspace(1, -5, 40)
EUCLIDEAN = define("ψ", paper.m, lambda α: norm(α) ** 2 / 2)
METHODS = {"gradient descent": (EUCLIDEAN, 0.01), "hyperbolic entropy": (entropy.φ, 0.1)}
SPARSE_NOISE = {"caption, sd 5": 5, "code, sd √5": np.sqrt(5)}
SPARSE_SETTING = (
    "n = 200, d = 100, ten weights ±1, start 0, 300 steps of size 0.01 for gradient descent and "
    "0.1 for the hyperbolic entropy with γ = 10⁻⁶"
)


class Path(NamedTuple):
    """Each has a row for each step and a column for each run."""

    excess_risk: np.ndarray
    offset: np.ndarray
    divergence: np.ndarray


class Sparse(NamedTuple):
    data: dict
    paths: dict[str, Path]


def sparse_runs(generator: np.random.Generator, deviation: float, runs: int) -> Sparse:
    design = generator.standard_normal((runs, SAMPLES, WEIGHTS))
    truth = np.zeros(WEIGHTS)
    truth[:NONZERO] = generator.choice([-1, 1], NONZERO)
    labels = design @ truth + deviation * generator.standard_normal((runs, SAMPLES))
    data = {paper.Z: design, paper.y: labels, paper.ref: truth, paper.α_0: 0 * truth}
    data[entropy.γ] = GAMMA
    now = paper.a[paper.t]
    # The inputs are isotropic, so the excess risk is the squared distance from the truth.
    measured = norm(now - paper.ref) ** 2, paper.δ(now) + paper.r(now), paper.D(paper.ref, now)
    steps = (paper.t, range(STEPS + 1))
    paths = {
        name: Path(*evaluate(*measured, at=data | {paper.ψ: ψ, paper.η: η}, over=steps))
        for name, (ψ, η) in METHODS.items()
    }
    return Sparse(data, paths)


def _penalised(data: dict) -> dict[str, np.ndarray]:
    ridge, lasso = [], []
    for design, labels in zip(data[paper.Z], data[paper.y], strict=True):
        # One copy of the labels for each penalty fits the whole path at once.
        model = Ridge(SAMPLES * PENALTIES, fit_intercept=False, solver="svd")
        ridge.append(model.fit(design, np.tile(labels[:, None], len(PENALTIES))).coef_)
        lasso.append(lasso_path(design, labels, alphas=PENALTIES, max_iter=10_000)[1].T)
    fits = {"ridge": ridge, "lasso": lasso}
    return {name: ((np.array(w) - data[paper.ref]) ** 2).sum(axis=2).T for name, w in fits.items()}


def figure_1(by_noise: dict[str, Sparse]) -> Experiment:
    table, panels = [("noise", *METHODS, "ratio", "ridge", "lasso")], []
    for noise, (data, paths) in by_noise.items():
        explicit = [curve(name, PENALTIES, risk) for name, risk in _penalised(data).items()]
        implicit = [curve(name, np.arange(STEPS + 1), p.excess_risk) for name, p in paths.items()]
        plain, sparse, ridge, lasso = (min(series.up) for series in implicit + explicit)
        table.append((noise, *(f"{x:.3g}" for x in (plain, sparse, plain / sparse, ridge, lasso))))
        panels += [
            Panel(f"Penalties ({noise})", "penalty", "excess risk", tuple(explicit), True, True),
            Panel(f"Early stopping ({noise})", "step", "excess risk", tuple(implicit), False, True),
        ]
    return Experiment(
        "esmd",
        "Figure 1, explicit and implicit regularization",
        f"{SPARSE_SETTING}; 40 penalties; {len(data[paper.Z])} runs. Entries are the least mean "
        "excess risk along each path.",
        "At noise N(0, 5²), the lasso does significantly better than ridge, and the hyperbolic "
        "entropy reaches an excess risk nearly an order of magnitude below gradient descent's.",
        tuple(table),
        tuple(panels),
    )


def figure_2(generator: np.random.Generator, runs: int, shown: int) -> Experiment:
    covariance, truth = np.array([[1, 1], [1, 2]]), np.array([1.5, 0.5])
    root = matrix("B", paper.m, paper.m)
    ψ = define("ψ", paper.m, lambda α: norm(root @ α) ** 2 / 2)
    in_ball = least_squares(root, root @ paper.ref, 1)
    stopped = paper.a[first(paper.t, paper.R(paper.a[paper.t]) <= paper.R(paper.u))]
    excess = 2 * (bregman(ψ)(stopped, paper.ref) - bregman(ψ)(paper.u, paper.ref))
    factor = np.linalg.cholesky(covariance).T
    fixed = {root: factor, paper.ref: truth, paper.α_0: 0 * truth, paper.η: 1e-3, paper.ψ: ψ}
    best = evaluate(in_ball, at=fixed)
    angles = np.linspace(0.25, 1.1, 40)
    table, panels = [("noise", "best in the ball", "negative excess risk", "outside the ball")], []
    for noise, deviation in {"caption, sd 0.5": 0.5, "code, sd √0.5": np.sqrt(0.5)}.items():
        design = generator.standard_normal((runs, 100, 2)) @ factor
        labels = design @ truth + deviation * generator.standard_normal((runs, 100))
        data = fixed | {paper.Z: design, paper.y: labels, paper.u: best}
        points, risks = evaluate(stopped, excess, at=data)
        better, outside = np.array(numbers(risks)) < 0, np.linalg.norm(points, axis=1) > 1
        place = f"({best[0]:.5f}, {best[1]:.5f})"
        table.append((noise, place, f"{better.mean():.1%}", f"{outside.mean():.1%}"))
        groups = {
            "excess risk ≥ 0": points[:shown][~better[:shown]],
            "excess risk < 0": points[:shown][better[:shown]],
            "best in the ball": best[None],
        }
        series = [Series(name, *map(numbers, p.T), scattered=True) for name, p in groups.items()]
        series.append(Series("edge of the ball", numbers(np.cos(angles)), numbers(np.sin(angles))))
        panels.append(Panel(f"Stopped iterates ({noise})", "α₁", "α₂", tuple(series)))
    return Experiment(
        "esmd",
        "Figure 2, stopped iterates and the Bernstein condition",
        f"As in the caption; {runs} runs, of which {shown} are drawn.",
        "Stopped iterates can lie outside the unit ball and have a lower risk than its best point.",
        tuple(table),
        tuple(panels),
    )


def figure_3(by_noise: dict[str, Sparse]) -> Experiment:
    table = [("noise", "method", "least mean ε_t", "at step", "runs where D rose while ε_t ≥ 0")]
    panels, steps = [], np.arange(STEPS + 1)
    for noise, (_, paths) in by_noise.items():
        for name, path in paths.items():
            rose = ((np.diff(path.divergence, axis=0) > 0) & (path.offset[:-1] >= 0)).any(axis=0)
            mean = path.offset.mean(axis=1)
            share = f"{rose.sum()} of {len(rose)}"
            table.append((noise, name, f"{mean.min():.3g}", str(mean.argmin()), share))
            series = (
                curve("excess risk", steps, path.excess_risk),
                curve("ε_t", steps, path.offset),
                curve("divergence from α′", steps, path.divergence),
            )
            panels.append(Panel(f"{name.capitalize()} ({noise})", "step", "", series))
    return Experiment(
        "esmd",
        "Figure 3, the offset condition along the path",
        f"{SPARSE_SETTING}; the runs of Figure 1.",
        "At some step ε_t ≈ 0, and while ε_t ≥ 0 the divergence D(α′, α_t) does not increase.",
        tuple(table),
        tuple(panels),
    )


def theorem_1(sparse: Sparse, runs: int) -> Experiment:
    """The flow is restarted at each grid time from where it stands, which is the same curve."""
    data = sparse.data | {key: sparse.data[key][:runs] for key in (paper.Z, paper.y)}
    table = [("potential", "latest t*", "bound 2D/ε", "runs where D rose before t*")]
    panels, ε = [], 1
    for (name, (ψ, _)), width in zip(METHODS.items(), (0.05, 0.5), strict=True):
        times, point, rows = width * np.arange(61), np.zeros((runs, WEIGHTS)), []
        for elapsed in np.diff(times, prepend=0):
            at = data | {paper.ψ: ψ, paper.α_0: point, flow.t: elapsed}
            point, *row = evaluate(flow.α(flow.t), flow.e(flow.t), flow.Φ(flow.t), at=at)
            rows.append(row)
        offset, divergence = np.moveaxis(rows, 1, 0)
        running = np.minimum.accumulate(offset > ε)
        rose = ((np.diff(divergence, axis=0) > 0) & running[1:]).any(axis=0)
        latest = "not reached" if running[-1].any() else f"{width * running.sum(0).max():.3g}"
        table.append((name, latest, f"{2 * divergence[0, 0] / ε:.3g}", f"{rose.sum()} of {runs}"))
        series = curve("δ + r", times, offset), curve("divergence from α′", times, divergence)
        panels.append(Panel(f"The flow of {name}", "time", "", series))
    return Experiment(
        "esmd",
        "Theorem 1, with the flow integrated numerically",
        f"The first {runs} runs of Figure 1 at the code's noise, with ε = 1. Times are on a grid.",
        "The flow reaches δ + r ≤ ε by time 2D(α′, α₀)/ε, and stays in the Bregman ball till then.",
        tuple(table),
        tuple(panels),
    )


def experiments(generator: np.random.Generator) -> list[Experiment]:
    by_noise = {name: sparse_runs(generator, sd, 100) for name, sd in SPARSE_NOISE.items()}
    return [
        figure_1(by_noise),
        figure_2(generator, runs=2000, shown=100),
        figure_3(by_noise),
        theorem_1(by_noise["code, sd √5"], runs=20),
    ]
