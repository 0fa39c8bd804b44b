"""A run as pytest drives it: tests wait for their verdicts, and the session writes the reports."""

import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import pytest

from verify.plugin.items import ClaimFile, ClaimItem, SkippedItem
from verify.results import Change, ClaimResult, Run
from verify.results.files import InputError, to_json
from verify.run.campaign import Campaign
from verify.run.catalogue import Entry
from verify.run.options import RUN_OPTIONS
from verify.run.selection import Selection, holds_claims
from verify.run.session import Request, Session
from verify.run.signals import termination_as_interrupt
from verify.run.summary import closing_words, file_warnings

_UNTROUBLED = (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)


@dataclass(frozen=True)
class _Share:
    """What a pytest-xdist worker has to tell the main process. It lists its tests only once."""

    files: list[str]
    selected: list[str]
    results: list[ClaimResult]
    versions: set[tuple[str, str]]


class Driver:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._is_worker = hasattr(config, "workerinput")
        options = {name: config.getoption(f"verify_{name}") for name in RUN_OPTIONS}
        # A single test, named with ::, says nothing of which other claims should exist.
        paths = tuple(Path(argument) for argument in config.args if "::" not in argument)
        with _as_usage_error():
            request = Request.of(Selection(paths, config.getoption("keyword")), options)
            self._session = Session(replace(request, jobs=1) if self._is_worker else request)
        self._session.catalogue.announce = self._announce
        config.add_cleanup((until_the_end := ExitStack()).close)
        until_the_end.callback(self._session.close)
        until_the_end.enter_context(termination_as_interrupt())
        self._files: list[str] = []
        self._selected: list[str] = []
        self._results: dict[str, ClaimResult] = {}
        self._versions: set[tuple[str, str]] = set()
        self._campaign: Campaign | None = None
        self._steps: Iterator[float] = iter(())
        self._run: Run | None = None
        # How many results a worker has sent; None until its first report.
        self._sent: int | None = None

    def _announce(self, message: str) -> None:
        """pytest would hold the message back until the import ends, which it may never do."""
        capture = self._config.pluginmanager.get_plugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            print(message, file=sys.stderr, flush=True)

    def require_writable(self) -> None:
        with _as_usage_error():
            self._session.output.require_writable()

    def collector(self, path: Path, parent: pytest.Collector) -> list[pytest.Collector]:
        if not holds_claims(path):
            return []
        self._files.append(str(path))
        if not self._config.getoption("collectonly"):
            self._session.warm_up([path])
        return [ClaimFile.from_parent(parent, path=path, run=self._session, judge=self._judge)]

    def absorb(self, stored: str) -> None:
        share = msgspec.json.decode(stored, type=_Share)
        # Every worker collects the same tests.
        if not self._files:
            self._files, self._selected = share.files, share.selected
            for file in share.files:
                # A worker has reported any duplicate id already.
                with suppress(InputError):
                    self._session.load(Path(file))
        self._results |= {result.id: result for result in share.results}
        self._versions |= share.versions

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected = [
            item.name for item in session.items if isinstance(item, ClaimItem | SkippedItem)
        ]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        outcome = yield
        # Repairs are checked even where -k leaves them without a test.
        with _leaving_on_bad_input():
            for _ in self._steps:
                pass
        return outcome

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
        """A worker's results travel with its test reports, so an interruption loses none."""
        report = yield
        if self._is_worker and self._sent != len(self._results):
            collected = (self._files, self._selected) if self._sent is None else ([], [])
            new = list(self._results.values())[self._sent :]
            report.verify_share = to_json(_Share(*collected, new, self._versions))
            self._sent = len(self._results)
        return report

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._is_worker and self._has_news(session):
            self._run = self._session.finish(self._selected, self._results, self._versions)
            # Claims can be left unfinished on purpose, by a mark that skips them.
            if not replace(self._run, partial=False).passed and session.exitstatus in _UNTROUBLED:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _has_news(self, session: pytest.Session) -> bool:
        """A session that never got to its claims leaves the last reports as they are."""
        if self._campaign or self._results:
            return True
        ran = session.exitstatus in (*_UNTROUBLED, pytest.ExitCode.TESTS_FAILED)
        to_report = self._session.catalogue.failures or self._session.request.baseline
        return bool(ran and to_report and not self._config.getoption("collectonly"))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        output = self._session.output
        if self._run:
            words = closing_words(
                self._run, output.folder, output.notes, self._session.request.reuse
            )
        else:
            words = "\n".join(file_warnings(self._session.catalogue.warnings))
        if words:
            terminalreporter.section("verify")
            terminalreporter.line(words)

    def _judge(self, id: str) -> tuple[ClaimResult, Change | None]:
        with _leaving_on_bad_input():
            if self._campaign is None:
                self._session.output.require_writable()
                self._campaign = self._session.campaign()
                self._results, self._versions = self._campaign.results, self._campaign.versions
                # Alone, pytest has every core work ahead. A worker cannot know its next test.
                ahead = [] if self._is_worker else self._selected
                self._steps = self._campaign.run(self._session.needed(ahead))
            while id not in self._results and next(self._steps, None) is not None:
                pass
            if id not in self._results:
                self._campaign.complete(self._needed_by(id))
        result = self._session.with_command(self._results[id])
        return result, self._session.baseline.change(result)

    def _needed_by(self, id: str) -> list[Entry]:
        """The claim and what it needs, but not a repair that has a test of its own."""
        catalogue = self._session.catalogue
        behind = (entry.record.id for entry in catalogue.needed([id]))
        untested = [other for other in behind if other not in self._selected]
        return catalogue.needed([id, *untested], repairs=False)


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise pytest.UsageError(str(error)) from error


@contextmanager
def _leaving_on_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        pytest.exit(str(error), returncode=pytest.ExitCode.USAGE_ERROR)
