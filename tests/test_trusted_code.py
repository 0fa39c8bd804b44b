"""docs/trust.md counts the code that a verdict relies on, and nothing else is loaded to decide."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from verify import *
from verify.kernel.storage import proof_to_json
from verify.prove.search import find_proof

ROOT = Path(__file__).parent.parent
# The documented counts are rounded, and need no edit for a small change.
SLACK = 50

OPENING = """
import json, sys
from verify.language.statement import Statement
stored, evidence = json.load(sys.stdin)
statement = Statement.from_json(stored)
"""
CHECK = """
from verify.kernel.checker import check
from verify.kernel.storage import proof_from_json
check(statement, proof_from_json(evidence))
"""
CERTIFY = """
from verify.refute.certify import witness
from verify.refute.certify.decision import decide
from verify.refute.evaluate.work import Meter
assert decide(witness.read(statement, evidence, ()), Meter()).status == "refuted"
"""
ENDING = """
print(json.dumps([m.__file__ for name, m in sys.modules.items() if name.startswith("verify.")]))
"""

d, (L, η) = dimensions("d"), positives("L η")
f, x = function("f", d), vectors("x", d)
descends = f(x - η * f.grad(x)) <= f(x)


def loaded(decision, statement, evidence):
    stored = json.dumps([statement.to_json(), evidence])
    command = [sys.executable, "-c", OPENING + decision + ENDING]
    done = subprocess.run(
        command, input=stored, capture_output=True, text=True, check=True, cwd=ROOT
    )
    return [Path(file) for file in json.loads(done.stdout)]


def documented(verdict):
    section = (ROOT / "docs/trust.md").read_text("utf-8").split(f"## What `{verdict}` relies on")[1]
    rows = re.findall(r"\| `?([a-z/]*)`? ?\| ([\d,]+) \|$", section.split("\n#")[0], re.MULTILINE)
    return {folder: int(count.replace(",", "")) for folder, count in rows}


def by_folder(files, folders):
    counts = Counter()
    for file in files:
        name = file.relative_to(ROOT / "verify").as_posix()
        folder = max((folder for folder in folders if name.startswith(folder)), key=len)
        assert folder or name.endswith("__init__.py"), f"{name} is trusted, but not listed"
        assert not re.match("language/(typesetting|authoring|reading)", name)
        for key in {folder, ""}:
            counts[key] += len(file.read_text("utf-8").splitlines())
    return counts


def evidence_for(verdict):
    if verdict == "proved":
        stated = claim(descends, given=[smooth(f, L), η <= 1 / L])
        return CHECK, stated.statement, proof_to_json(find_proof(stated))
    point = {"d": "1", "L": "1", "η": "3", "x": ["1"]}
    point["f"] = {"family": "euclidean", "curvature": "1"}
    return CERTIFY, claim(descends, given=smooth(f, L)).statement, point


@pytest.mark.slow
@pytest.mark.parametrize("verdict", ["proved", "refuted"])
def test_the_documented_counts_are_those_of_what_a_decision_loads(verdict):
    listed = documented(verdict)
    assert dict(by_folder(loaded(*evidence_for(verdict)), listed)) == pytest.approx(
        listed, abs=SLACK
    )
