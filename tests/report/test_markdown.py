"""violations.md and the verdict table, as a Markdown reader parses them."""

import pytest
from markdown_it import MarkdownIt

from verify.report import write_reports
from verify.report.markdown import verdict_table, violations
from verify.results import Run

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def test_each_violation_can_be_reproduced(sample_run, tmp_path):
    write_reports(sample_run(), tmp_path)
    opening, *sections = (tmp_path / "violations.md").read_text(encoding="utf-8").split("\n## ")
    assert "2 violations among 7 claims, with seed 7; 1 not expected" in opening
    assert "Partial run" in opening
    assert "paper/broken.py:4" in opening
    for name, section in zip(["erratum", "steps_2"], sections, strict=True):
        for wanted in ["x = 1/2", "Left side: `1/4`", "Right side: `1/2`", "exact", "Seed: 7"]:
            assert wanted in section
        assert f"```sh\nverify run -k paper.{name} --seed 7\n```" in section


def test_no_violations():
    assert "No violations among 0 claims" in violations(Run(claims=()))


def test_the_table_puts_the_unexpected_first(sample_run):
    rows = [line for line in verdict_table(sample_run()).splitlines() if line.startswith("| paper")]
    assert ["not as expected" in row for row in rows] == [True] * 2 + [False] * 5


@pytest.mark.parametrize("document", [violations, verdict_table])
def test_users_text_adds_no_markup(sample_run, document):
    def structure(run):
        blocks = PARSER.parse(document(run))
        return [token.type for block in blocks for token in [block, *(block.children or ())]]

    words = "a | b\n# c <img src=x> [d](e) *f* ~~g~~ ``` &amp; \\"
    hostile = sample_run("`|<b>```", words)
    assert structure(hostile) == structure(sample_run())
    assert "a | b # c &lt;img src=x&gt; [d](e) *f*" in PARSER.render(document(hostile))
