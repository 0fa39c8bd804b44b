"""Files of claims as pytest collectors, and each claim as a test."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from verify.results import Change, ClaimResult
from verify.results.files import InputError
from verify.run import annotations
from verify.run.catalogue import shown_path
from verify.run.session import Session
from verify.run.summary import details, evidence, printable

Judge = Callable[[str], tuple[ClaimResult, Change | None]]


class ClaimFile(pytest.File):
    def __init__(self, *, run: Session, judge: Judge, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._run, self._judge = run, judge

    def collect(self) -> Iterator[pytest.Item]:
        catalogue, file = self._run.catalogue, shown_path(self.path.resolve())
        try:
            failure = self._run.load(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from error
        if failure:
            # An error in collection would stop the session, and hide every other file's results.
            yield _ImportItem.from_parent(self, name="import", message=failure.detail)
        for record in catalogue.stated_in({file}):
            yield ClaimItem.from_parent(self, name=record.id, line=record.line, judge=self._judge)
        for unchecked in catalogue.not_checked:
            if unchecked.file == file:
                yield SkippedItem.from_parent(
                    self, name=unchecked.id, line=unchecked.line, message=unchecked.reason
                )


class _Item(pytest.Item):
    def __init__(self, *, line: int = 1, message: str = "", **arguments: Any) -> None:
        super().__init__(**arguments)
        self._line, self._message = line, message

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self._line - 1, 0), self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # pytest would parse the source of its own frames, for a traceback that is not shown.
        if isinstance(excinfo.value, pytest.xfail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)


class _ImportItem(_Item):
    def runtest(self) -> None:
        pytest.fail(self._message, pytrace=False)


class SkippedItem(_Item):
    def runtest(self) -> None:
        pytest.skip(f"not checked: {self._message}")


class ClaimItem(_Item):
    """Its name is the claim's id."""

    def __init__(self, *, judge: Judge, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._judge = judge

    def runtest(self) -> None:
        result, change = self._judge(self.name)
        self.user_properties.append(("verdict", result.verdict))
        if change and change.regression:
            opening = f"REGRESSION: {change.message}"
        elif result.as_expected and result.kind == "erratum":
            pytest.xfail(printable(f"{result.verdict} {evidence(result)}"))
        elif result.as_expected:
            return
        elif result.kind == "erratum" and not result.errors:
            # Not through the xfail mark, under which a crash or a regression would pass unseen.
            opening = f"[XPASS(strict)] This erratum is {result.verdict}, not refuted."
        else:
            opening = f"{result.id} is {result.verdict}."
        lines = [
            annotations.opening(result, "error") + opening,
            f"claim: {result.text}",
            *details(result),
        ]
        lines.append(f"reproduce: {result.reproduce}")
        pytest.fail(printable("\n".join(lines)), pytrace=False)
