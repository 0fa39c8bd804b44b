"""The experiments at a small scale, against values known in closed form, and their report."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from experiments import esmd, smd
from verify.report import write_reports
from verify.results import Run
from verify.results.experiments import FILE_NAME, Experiment, Experiments, Panel, Series
from verify.results.files import InputError, write_record


def column(experiment, place):
    return [row[place] for row in experiment.table[1:]]


@pytest.fixture(scope="module")
def sparse():
    return esmd.sparse_runs(np.random.default_rng(0), np.sqrt(5), runs=4)


def test_gradient_descent_follows_its_closed_form(sparse):
    design, labels = sparse.data[esmd.paper.Z][1], sparse.data[esmd.paper.y][1]
    shrink = np.linalg.matrix_power(np.eye(100) - 0.01 * 2 / 200 * design.T @ design, 300)
    point = (np.eye(100) - shrink) @ np.linalg.lstsq(design, labels)[0]
    error = np.sum((point - sparse.data[esmd.paper.ref]) ** 2)
    assert sparse.paths["gradient descent"].excess_risk[300, 1] == pytest.approx(error)


def test_sparse_methods_win_at_the_lower_noise(sparse):
    plain, entropic, _, ridge, lasso = map(float, esmd.figure_1({"low": sparse}).table[1][1:])
    assert entropic < plain / 2 and lasso < ridge / 2


def test_figure_2_finds_the_best_point_of_the_ball():
    figure = esmd.figure_2(np.random.default_rng(0), runs=6, shown=6)
    assert column(figure, 1) == ["(0.78290, 0.62215)"] * 2
    assert sum(len(series.up) for series in figure.panels[0].series[:2]) == 6


@pytest.mark.slow
def test_the_flow_never_leaves_its_ball_though_the_steps_may(sparse):
    flows = esmd.theorem_1(sparse, runs=2)
    assert column(flows, 3) == ["0 of 2"] * 2
    assert all(float(stop) < float(bound) for _, stop, bound, _ in flows.table[1:])
    assert column(esmd.figure_3({"low": sparse}), 4) != ["0 of 4"] * 2


@pytest.mark.slow
def test_compressed_sensing_needs_unscaled_rows():
    sensing = smd.compressed_sensing(np.random.default_rng(0), runs=3, steps=5000)
    normal, signs, scaled = map(float, column(sensing, 2))
    assert max(normal, signs) < 0.5 and scaled > 0.9
    assert max(map(float, column(sensing, 4))) < 1e-9


def test_the_exponential_cost_matches_its_closed_form():
    cost = smd.exponential_cost((1, 10))
    assert column(cost, 1)[0] == "2"
    assert column(cost, 2) == column(cost, 3)


def test_the_distance_to_the_interpolants_depends_on_scaling():
    _, _, normal, unit = smd.distance_to_interpolants(np.random.default_rng(0), runs=3).table[-1]
    assert (float(normal), float(unit)) == pytest.approx((1e-4, 1), rel=0.1)


def report(folder, *panels, title="Figure"):
    experiment = Experiment("paper", title, "setting", "words", (("a",), ("1",)), panels)
    write_record(folder / FILE_NAME, Experiments(0, (experiment,)))
    write_reports(Run(claims=()), folder)
    return (folder / "index.html").read_text(encoding="utf-8")


def test_the_report_draws_a_band_and_keeps_text_as_text(tmp_path):
    panel = Panel("p", "x", "y", (Series("s", (0, 1), (2, 2), (1, 1), (3, 3)),))
    page = report(tmp_path, panel, title="<b>bold</b>")
    assert '<polygon points="46.0,218.0 388.0,218.0 388.0,14.0 46.0,14.0"/>' in page
    assert '<polyline points="46.0,116.0 388.0,116.0"/>' in page
    assert "<b>bold" not in page and "&lt;b&gt;bold" in page


def test_a_logarithmic_axis_leaves_out_what_it_cannot_show(tmp_path):
    panel = Panel("p", "x", "y", (Series("s", (0, 1, 2), (0, 1, 10), scattered=True),))
    assert report(tmp_path, replace(panel, logarithmic_up=True)).count("<circle") == 2
    assert "<circle" not in report(tmp_path, replace(panel, series=()))


def test_a_damaged_file_of_experiments_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text('{"format": 1, "seed": 0}')
    with pytest.raises(InputError, match=FILE_NAME):
        write_reports(Run(claims=()), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["flows", "experiments"])
def test_the_examples_in_the_manual_run(name):
    page = (Path(__file__).parents[2] / "docs" / f"{name}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
