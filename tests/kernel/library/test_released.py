"""Stored certificates cite facts by name, so a released fact never changes."""

from pathlib import Path

from verify.kernel.library import LIBRARY


def test_released_facts_are_as_they_were():
    lines = Path(__file__).with_name("released.txt").read_text(encoding="utf-8").splitlines()
    released = dict(line.split(": ", 1) for line in lines)
    assert {name: str(LIBRARY[name].statement) for name in released} == released
