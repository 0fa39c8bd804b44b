"""Shards, clocks and resuming, with engines that the tests script."""

from concurrent.futures import Future
from dataclasses import replace
from itertools import islice

import pytest

from verify import *
from verify.refute.findings import Findings, Violation
from verify.results import Settings
from verify.run.campaign import Campaign
from verify.run.catalogue import Catalogue, Place
from verify.run.engines import Attempt, Checked
from verify.run.memory import Memory
from verify.run.workers import Outcome

x = reals("x")


def honest(options):
    trials = 200 if options.trials is None else options.trials
    return Outcome(Findings(trials=trials, screened=options.screen or 0), seconds=1)


class Scripted:
    def __init__(self, numeric=honest, proof=None, jobs=1):
        self.numeric, self.proof, self.jobs = numeric, proof or Outcome(Attempt()), jobs
        self.shards, self.seconds, self.asked = [], [], []

    def capacity(self):
        return self.jobs

    def submit(self, task):
        stated, *options = task.arguments
        self.asked.append((str(stated.statement), "numeric" if options else "proof"))
        self.shards += options
        self.seconds += [task.seconds] * len(options)
        future = Future()
        future.set_result(self.numeric(*options) if options else self.proof)
        return future


def prepare(pool, claims=None, folder=None, known=None, **settings):
    catalogue, chosen = Catalogue(), Settings(**settings)
    claims = claims or {"a": claim(x**2 >= 0)}
    catalogue.add([(id, stated, Place()) for id, stated in claims.items()])
    campaign = Campaign(pool, chosen, Memory(folder, reuse=not chosen.cold), known or {})
    return campaign, catalogue.needed(claims)


def run(pool, *arguments, **keywords):
    campaign, entries = prepare(pool, *arguments, **keywords)
    campaign.complete(entries)
    return campaign.results


@pytest.mark.parametrize(("trials", "screen"), [(1, 0), (501, 7), (12_345, 10**6), (3, 10**7)])
def test_shards_add_up_and_do_not_depend_on_the_workers(trials, screen):
    pools = [Scripted(jobs=1), Scripted(jobs=5)]
    results = [run(pool, trials=trials, screen=screen)["a"] for pool in pools]
    assert (results[0].trials.mpmath, results[0].trials.screened) == (trials, screen)
    assert results[0] == results[1]
    assert pools[0].shards == pools[1].shards


def test_seeds_follow_from_the_runs_seed_and_the_id():
    def seeds(seed, ids):
        pool = Scripted()
        run(pool, {id: claim(x >= 0) for id in ids}, seed=seed)
        return dict(zip(ids, (shard.seed for shard in pool.shards), strict=True))

    assert seeds(1, "ab")["b"] == seeds(1, "b")["b"]
    assert len({*seeds(1, "ab").values(), *seeds(2, "ab").values()}) == 4


def test_the_earliest_shards_witness_is_kept():
    def refute(options):
        found = Violation("refuted", {"x": str(options.shard)}, 0, "")
        return Outcome(Findings(found if options.shard >= 2 else None))

    assert run(Scripted(refute, jobs=8), trials=4000)["a"].witness == {"x": "2"}


def test_shards_share_the_timeout_and_keep_what_they_learned():
    pool = Scripted()
    result = run(pool, trials=10**12, timeout=3)["a"]
    assert pool.seconds == [3, 2, 1]
    assert (result.verdict, result.trials.mpmath, result.timed_out) == (
        "tested",
        1500,
        ("numeric",),
    )
    assert result.findings.trials_wanted == 10**12


def test_a_stuck_engine_does_not_cost_the_other_its_result():
    killed = Outcome(killed=True)
    tested = run(Scripted(proof=killed))["a"]
    assert (tested.verdict, tested.timed_out) == ("tested", ("proof",))
    proved = run(Scripted(lambda _: killed, Outcome(Attempt(Checked({})))))["a"]
    assert (proved.verdict, proved.timed_out) == ("proved", ("numeric",))
    assert "time ran out" in run(Scripted(lambda _: killed, killed))["a"].cause


def test_a_crash_is_reported_for_its_claim_alone():
    outcomes = iter([Outcome(error="KeyError: 'x'"), Outcome(Findings(trials=200))])
    results = run(Scripted(lambda _: next(outcomes)), {"a": claim(x >= 0), "b": claim(x >= 1)})
    assert results["a"].errors == ("The numeric search crashed: KeyError: 'x'",)
    assert (results["b"].verdict, results["b"].as_expected) == ("tested", True)


def test_an_interrupted_campaign_resumes_where_it_stopped(tmp_path):
    campaign, entries = prepare(Scripted(), folder=tmp_path, trials=5000)
    list(islice(campaign.run(entries), 5))
    assert campaign.results == {}
    (journal,) = (tmp_path / ".memory").glob("*numeric*")
    journal.write_text(journal.read_text() + '\n[4, {"tri')

    for changed in ({"seed": 1}, {"claims": {"a": claim(x**2 >= 1)}}):
        other = Scripted()
        run(other, folder=tmp_path, trials=5000, **changed)
        assert len(other.shards) == 10
    pool = Scripted()
    whole = replace(run(Scripted(), trials=5000)["a"], reused=("proof", "numeric"))
    assert run(pool, folder=tmp_path, trials=5000) == {"a": whole}
    assert [shard.shard for shard in pool.shards] == [4, 5, 6, 7, 8, 9]


def test_remembered_witnesses_are_passed_on_unless_the_run_is_cold(tmp_path):
    earlier = replace(run(Scripted())["a"], witness={"x": "2"})
    Memory(tmp_path).save([earlier])
    for cold, expected in ((False, ({"x": "1"}, {"x": "2"})), (True, ())):
        pool = Scripted()
        run(pool, folder=tmp_path, known={"a": {"x": "1"}}, cold=cold)
        assert pool.shards[0].remembered == expected


def test_claims_that_were_slow_last_time_start_first(tmp_path):
    (tmp_path / ".memory").mkdir()
    (tmp_path / ".memory/notes.json").write_text('{"format":1,"seconds":{"a":1,"b":9,"c":3}}')
    pool = Scripted()
    run(pool, {"a": claim(x >= 1), "b": claim(x >= 9), "c": claim(x >= 3)}, tmp_path)
    assert [text for text, _ in pool.asked[::2]] == ["x >= 9", "x >= 3", "x >= 1"]


class Proving(Scripted):
    """Proves every claim but x >= 0, from all that it cites."""

    def submit(self, task):
        stated = task.arguments[0]
        text, cited = str(stated.statement), tuple(c.statement for c in stated.cites)
        checked = Checked({}, vacuous=text == "x >= 7", cited=cited)
        self.proof = Outcome(Attempt(None if text == "x >= 0" else checked), seconds=60)
        return super().submit(task)


@pytest.mark.parametrize("jobs", [1, 2, 20])
@pytest.mark.parametrize("order", [1, -1])
def test_the_numeric_search_is_told_of_outright_proofs_alone(jobs, order):
    unproved, lemma, assumed = claim(x >= 0), claim(x >= 1), axiom(x >= 2)
    corollary, conditional = claim(x >= 3, by=lemma), claim(x >= 4, by=[lemma, unproved])
    claims = [unproved, lemma, assumed, corollary, conditional, claim(x >= 5, by=conditional)]
    claims += [claim(x >= 6, by=assumed), claim(x >= 7), erratum(x >= 8)]
    claims += [claim(x >= 9, by=corollary)]
    pool = Proving(jobs=jobs)
    results = run(pool, {str(place): stated for place, stated in enumerate(claims[::order])})
    attacked = [text for text, engine in pool.asked if engine == "numeric"]
    told = {text for text, shard in zip(attacked, pool.shards, strict=True) if shard.proved}
    assert told == {"x >= 1", "x >= 3", "x >= 9"}
    assert len(attacked) == len(results) == len(claims)


def test_a_slow_proof_search_takes_no_time_from_the_numeric_one():
    pool = Proving()
    run(pool, timeout=60)
    assert pool.seconds == [60]


def test_a_claim_that_is_proved_and_refuted_is_an_internal_error(tmp_path):
    def refute(options):
        return Outcome(Findings(Violation("refuted", {"x": "0"}, 0, "")))

    for _ in ("checked", "reused"):
        result = run(Proving(refute), folder=tmp_path)["a"]
        assert (result.verdict, result.as_expected) == ("inconclusive", False)
        assert "The kernel proved the claim" in result.errors[0]


@pytest.mark.slow
def test_a_long_line_of_citations_is_settled_whatever_the_order():
    claims, previous = {}, []
    for step in range(1200):
        previous = claims[f"c{step}"] = claim(x + step >= x, by=previous)
    assert len(run(Scripted(jobs=2), dict(reversed(claims.items())))) == 1200
