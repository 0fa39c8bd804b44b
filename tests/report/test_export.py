"""`verify export`, on a stored run."""

from dataclasses import replace

import pytest

from verify.results.files import write_record


@pytest.fixture
def export(project, sample_run):
    def export(id, run=None):
        write_record(project.root / "results.json", run or sample_run())
        return project.verify(f"export results.json {id}"), project.out + project.err

    return export


def test_a_proof_is_exported_as_latex(export):
    status, printed = export("paper.corollary")
    assert status == 0
    assert printed.startswith(r"\documentclass")
    assert "Proof, assuming paper.axiom" in printed


def test_a_witness_is_exported_as_a_script(export):
    status, printed = export("paper.erratum")
    assert status == 0
    assert "x = mpf(1)/2" in printed


def test_with_no_id_it_prints_the_table(export):
    status, printed = export("")
    assert status == 0
    assert "| paper.repair | Words 0 | ✓ proved | exact certificate |" in printed


@pytest.mark.parametrize(
    ("id", "cause"),
    [("paper.repaire", "Did you mean paper.repair"), ("paper.axiom", "is tested")],
)
def test_what_cannot_be_exported(export, id, cause):
    status, printed = export(id)
    assert status == 2
    assert cause in printed


def test_a_certificate_that_proves_something_else_is_not_exported(export, sample_run):
    run = sample_run()
    forged = replace(run.claims[0], statement=run.claims[1].statement)
    status, printed = export("paper.repair", replace(run, claims=(forged,)))
    assert status == 2
    assert "is not a hypothesis" in printed
