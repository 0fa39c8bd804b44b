"""Errors planted in Lemmas 1 to 3 of the mirror descent paper are refuted, and never proved."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from verify import *
from verify.prove.search import find_proof
from verify.refute.findings import Options
from verify.refute.search import search

paper = runpy.run_path(str(Path(__file__).parents[2] / "identities/esmd/mirror_descent.py"))
R, δ, r, D, ψ, a, t = (paper[name] for name in ["R", "δ", "r", "D", "ψ", "a", "t"])
α, ref, u, v, w, η, ρ, β = (paper[name] for name in ["α", "ref", "u", "v", "w", "η", "ρ", "β"])
setting, fall = paper["setting"], D(ref, a[t]) - D(ref, a[t + 1])
slope, cross = inner(-R.grad(α), ref - α), inner(ψ.grad(u) - ψ.grad(v), u - w)

EFFORT = 0.2
PLANTED = {
    "lemma 1, a sign": (slope == δ(α) - r(α), []),
    "lemma 1, a factor": (slope == δ(α) + r(α) / 2, []),
    "lemma 2, a sign": (D(w, u) - D(w, v) == cross + D(u, v), []),
    "lemma 2, swapped arguments": (D(w, u) - D(w, v) == cross - D(v, u), []),
    "lemma 3, a factor": (fall >= η * (δ(a[t + 1]) + 2 * r(a[t])), setting),
    "lemma 3, a sign": (fall >= η * (r(a[t]) - δ(a[t + 1])), setting),
    "lemma 3, the wrong step": (fall >= η * (δ(a[t]) + r(a[t])), setting),
    "lemma 3, a longer step": (
        fall >= η * (δ(a[t + 1]) + r(a[t])),
        [*setting[:2], η <= 1.05 * ρ / β],
    ),
}


@pytest.mark.parametrize("lemma", ["lemma_1", "lemma_2", "lemma_3"])
def test_the_lemma_itself_is_proved_at_the_same_effort(lemma):
    assert find_proof(replace(paper[lemma], effort=EFFORT)) is not None


@pytest.mark.parametrize("error", PLANTED)
@pytest.mark.slow
def test_it_is_refuted_and_not_proved(error):
    conclusion, given = PLANTED[error]
    stated = claim(conclusion, given=given, effort=EFFORT)
    assert find_proof(stated) is None
    assert search(stated, Options(trials=0)).outcome == "refuted"
