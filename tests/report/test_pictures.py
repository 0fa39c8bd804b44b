"""Plots and graphs stay inside their frames, whatever the scale of the data."""

from dataclasses import replace

import pytest

from verify.refute.findings import Profile
from verify.report import graph, pictures


@pytest.mark.parametrize("logarithmic", [False, True])
@pytest.mark.parametrize(
    "values",
    [
        (1, 2, 3),
        (-1e3, -1, -1e-3),
        (-1, 0, 1),
        (1e-320, 1, 1.7e308),
        (-1.7e308, 1, 1.7e308),
        (0.7310585786, 0.7310585786005, 0.731058578601),
        (5, 5, 5),
    ],
)
def test_the_witness_lies_in_the_failing_stretch(values, logarithmic):
    points = tuple(zip(values, (0.5, -1e-30, 0.25), strict=True))
    curve = pictures.curve(Profile("x", points, values[1], logarithmic))
    ((start, width),) = curve.failing
    assert start < curve.witness < start + width
    assert curve.across
    assert all(pictures.LEFT <= tick.position <= pictures.RIGHT for tick in curve.across)


def test_no_two_claims_share_a_place_even_in_a_circle(sample_run):
    repair, *others = sample_run().claims
    claims = [replace(repair, uses=("paper.hard",)), *others]
    claims[1] = replace(claims[1], cites=("paper.repair",))
    drawn = graph.checked(claims, graph.boxes({claim.id: claim for claim in claims}, ()))
    assert len({(place.left, place.top) for place in drawn.places}) == len(drawn.places) == 5
    assert min(place.left for place in drawn.places) > 0
