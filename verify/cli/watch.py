"""`verify run --watch`: a run now, and another after every save.

Each run has a process of its own, so no module is stale and no claim file can end the watch. That
process is started beforehand, and has its libraries and a worker ready when the save comes.
"""

import signal
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

from verify.cli import checking
from verify.cli.output import surviving_a_closed_pipe, write_utf8
from verify.language.errors import StatementError
from verify.results import ClaimResult, Run
from verify.results.files import InputError
from verify.run.baseline import Baseline
from verify.run.catalogue import shown_path
from verify.run.output import Output
from verify.run.session import WORKERS_MODULES, Request, Session
from verify.run.signals import handling, interrupts_deferred, termination_as_interrupt
from verify.run.summary import printable, verdict_changes
from verify.run.versions import build
from verify.run.watching import Inputs, Use, stamp, uses_told_to
from verify.run.workers import LocalPool, allow_deep_trees, collect_seldom, safe_path, warm_up

# For a run to stop: one that a save has overtaken, and one that still has its reports to write.
_SECONDS_TO_DROP, _SECONDS_TO_FINISH = 3, 60


def watch(request: Request) -> NoReturn:
    output = Output(request.out)
    # What no save could mend is refused now.
    output.require_writable()
    request.selection.files()
    if request.baseline:
        Baseline.read(request.baseline)
    runner, verdicts = _Runner(request), None
    try:
        while True:
            inputs = Inputs(request.selection, output.files)
            runner.start(verdicts)
            for is_due in inputs.wakings():
                changes = inputs.changes() if is_due else {}
                runner.listen(inputs)
                if runner.has_ended:
                    verdicts = verdicts if runner.verdicts is None else runner.verdicts
                    runner.stop(_SECONDS_TO_DROP)
                    runner = _Runner(request)
                    print("Watching for changes. Ctrl-C stops.", flush=True)
                if changes := {p: how for p, how in changes.items() if not inputs.is_written(p)}:
                    break
            if runner.has_started:
                runner.overtake()
                runner = _Runner(request)
            lines = (f"{how}: {shown_path(path)}" for path, how in changes.items())
            print(printable("\n" + "\n".join(lines)), flush=True)
    finally:
        with interrupts_deferred():
            runner.stop(_SECONDS_TO_FINISH)


class _Runner:
    """The watch's side of the process that makes one run."""

    def __init__(self, request: Request) -> None:
        from loky.backend import get_context

        self.has_started = self.has_ended = False
        # None unless the run got as far as its reports.
        self.verdicts: Mapping[str, str] | None = None
        context = get_context("loky")
        self._pipe, other_end = context.Pipe()
        self._process: Any = context.Process(target=_serve, args=(request, other_end))
        # Ctrl-C is ours to pass on. The process inherits this, and so do its workers.
        with safe_path(), handling([signal.SIGINT], signal.SIG_IGN), other_end:
            self._process.start()

    def start(self, earlier: Mapping[str, str] | None) -> None:
        self.has_started = True
        with suppress(OSError):
            self._pipe.send(earlier)

    def listen(self, inputs: Inputs) -> None:
        try:
            while self.has_started and not self.has_ended and self._pipe.poll():
                if isinstance(message := self._pipe.recv(), Use):
                    inputs.add(message)
                else:
                    self.has_ended, self.verdicts = True, message
        except (EOFError, OSError):
            self.has_ended = True
            print("verify: the run ended early, as its process died.", file=sys.stderr)

    def overtake(self) -> None:
        """Stop it with no report. What it has finished is remembered for the next run."""
        with suppress(OSError):
            self._pipe.send("overtaken")
        self.stop(_SECONDS_TO_DROP)

    def stop(self, seconds: float) -> None:
        if not self.has_ended:
            self._process.terminate()
        self._process.join(seconds)
        if self._process.is_alive():
            import psutil

            with suppress(psutil.NoSuchProcess):
                psutil.Process(self._process.pid).kill()
            self._process.join()
        self._pipe.close()


def _serve(request: Request, pipe: Connection) -> None:
    write_utf8()
    allow_deep_trees()
    collect_seldom()
    # Python takes a compiled module for current if its source has the same size and second.
    sys.dont_write_bytecode = True
    with (
        suppress(KeyboardInterrupt, EOFError, BrokenPipeError),
        termination_as_interrupt(),
        surviving_a_closed_pipe(),
        closing(LocalPool(request.jobs)) as pool,
    ):
        # Of the source as it is loaded now, which may be long before the run.
        build()
        if request.scheduler is None:
            warm_up(pool, WORKERS_MODULES)
        earlier, verdicts = pipe.recv(), None
        try:
            with closing(Session(request, pool)) as session:
                verdicts = _verdicts(_run(session, pipe, earlier), earlier or {})
        except (InputError, StatementError, OSError) as error:
            print(f"verify: {error}", file=sys.stderr)
        sys.stdout.flush()
        pipe.send(verdicts)


def _run(session: Session, pipe: Connection, earlier: Mapping[str, str] | None) -> Run:
    folders: dict[Path, Use] = {}

    def tell(use: Use) -> None:
        if use.path.suffix == ".py" and (folder := use.path.parent) not in folders:
            folders[folder] = Use(folder, stamp(folder))
        pipe.send(use)

    session.output.require_writable()
    with uses_told_to(tell):
        selected = session.select()
    # The module that an import missed may yet be written beside one that it found.
    for use in folders.values() if session.catalogue.failures else ():
        pipe.send(use)
    checking.require_claims(session, selected)

    def show(run: Run) -> None:
        if earlier is None:
            checking.show(session, run, run.claims)
            return
        # A reused claim has no news, unless one that it cites has changed its verdict.
        news = [c for c in run.claims if _is_new_work(c) or c.verdict != earlier.get(c.id)]
        checking.show(session, run, news, verdict_changes(earlier, _verdicts(run, earlier)))

    return checking.check(session, selected, show, is_unwanted=pipe.poll)


def _is_new_work(claim: ClaimResult) -> bool:
    has_new_proof = claim.kind != "axiom" and "proof" not in claim.reused
    return has_new_proof or "numeric" not in claim.reused


def _verdicts(run: Run, earlier: Mapping[str, str]) -> dict[str, str]:
    """A claim is not gone while its file may only have failed to import, or its turn not come."""
    unknown = earlier if run.import_failures or run.partial else {}
    return {**unknown, **{claim.id: claim.verdict for claim in run.claims}}
