"""The gallery's check notices each way in which the stored results can go stale."""

from copy import copy
from dataclasses import replace
from pathlib import Path

import pytest

from gallery.stored import PAGE, differences, read, stated


@pytest.fixture(scope="module")
def gallery():
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(Path(__file__).parents[2])
        return read(), stated(), PAGE.read_text(encoding="utf-8")


def with_first(run, **changes):
    return replace(run, claims=(replace(run.claims[0], **changes), *run.claims[1:]))


def test_what_is_stored_is_what_is_stated(gallery):
    assert list(differences(*gallery)) == []


def test_another_statement_is_noticed(gallery):
    run, catalogue, page = gallery
    found = differences(with_first(run, statement=run.claims[-1].statement), catalogue, page)
    assert list(found) == [f"The statement of {run.claims[0].id} differs from the stored one."]


def test_a_claim_on_one_side_only_is_noticed(gallery):
    run, catalogue, page = gallery
    found = list(differences(with_first(run, id="pepit.gone.fixed"), catalogue, page))
    assert "pepit.gone.fixed is stored, but no longer stated." in found
    assert f"{run.claims[0].id} has no stored result." in found


def test_a_hint_is_noticed(gallery):
    run, catalogue, page = gallery
    id, hinted = run.claims[0].id, copy(catalogue)
    entry = catalogue.entries[id]
    claim = replace(entry.claim, hints=entry.claim.statement.conclusions)
    hinted.entries = catalogue.entries | {id: replace(entry, claim=claim)}
    assert list(differences(run, hinted, page)) == [f"{id} has a hint."]


def test_an_edited_table_is_noticed(gallery):
    run, catalogue, page = gallery
    (found,) = differences(run, catalogue, page.replace("| proved |", "| tested |", 1))
    assert "tables" in found
