"""Processes that run one task at a time, and are killed if it outlasts its time."""

import atexit
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from verify.run.versions import Installation

Label = TypeVar("Label")

# Engines watch their own deadline. This is how long they have to hand in what they learned.
GRACE_SECONDS = 1.5
# A process that died may have been killed from outside, so its task is run again.
_ATTEMPTS = 3
# Trees may be 200 deep, and each level takes several frames.
_RECURSION_LIMIT = 20_000
# Without it, a new interpreter would take a user's random.py in the current folder for Python's.
_SAFE_PATH = "PYTHONSAFEPATH"
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"], "1"
)


@dataclass(frozen=True)
class Task:
    """A call of `function(*arguments, deadline)`, with a deadline on `time.monotonic()`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float
    # A module to import before the clock starts.
    preload: str


@dataclass(frozen=True)
class Outcome:
    """A task's value; or its error, as a summary line and a traceback; or that it was killed."""

    value: Any = None
    error: str = ""
    killed: bool = False
    seconds: float = 0.0
    # The software that ran it, where that is another installation than this process's.
    elsewhere: Installation | None = None


class Pool(Protocol):
    def capacity(self) -> int:
        """How many tasks can run at once just now."""

    def submit(self, task: Task) -> Future[Outcome]: ...

    def close(self) -> None: ...


def allow_deep_trees() -> None:
    """Lift this process's limits on the depth of a statement and the digits of its constants."""
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))


def collect_seldom() -> None:
    """For loading claims and writing reports, which make many small objects and few cycles.

    Not for workers: the numeric search leaves large arrays in cycles, and their memory doubles.
    """
    gc.set_threshold(50_000, 20, 100)


def completed(
    pool: Pool, tasks: Iterable[tuple[Label, Task] | None]
) -> Iterator[tuple[Label, Outcome]]:
    """Run tasks, drawing each only when a worker is free, and yield outcomes as they come.

    None stands for no task just now. It ends the run once nothing is running.
    """
    waiting = iter(tasks)
    running: dict[Future[Outcome], Label] = {}
    while True:
        while len(running) < pool.capacity() and (item := next(waiting, None)):
            running[pool.submit(item[1])] = item[0]
        if not running:
            return
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()


class Processes:
    """As many worker processes as there are threads that call `run`, started on demand."""

    def __init__(self) -> None:
        self._idle: list[Any] = []
        self._busy: set[Any] = set()
        self._closed = False
        self._lock = threading.Lock()

    def run(self, task: Task) -> Outcome:
        for _ in range(_ATTEMPTS):
            try:
                return self._attempt(task)
            except BrokenExecutor as error:
                cause = " ".join(str(error).split())
            except Exception as error:
                return Outcome(error=_describe(error))
        return Outcome(error=f"its process died {_ATTEMPTS} times.\n{cause}")

    def warm_up(self, modules: Iterable[str]) -> None:
        with self._lock:
            if not (self._closed or self._idle or self._busy):
                self._idle.append(executor := _new_executor())
                executor.submit(_import, *modules)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for executor in [*self._idle, *self._busy]:
                executor.shutdown(kill_workers=True)

    def _attempt(self, task: Task) -> Outcome:
        with self._lock:
            if self._closed:
                return Outcome(killed=True)
            executor = self._idle.pop() if self._idle else _new_executor()
            self._busy.add(executor)
        outcome: Outcome | None = None
        try:
            executor.submit(_import, task.preload).result()
            outcome = executor.submit(_call, task).result(task.seconds + GRACE_SECONDS)
        except TimeoutError:
            pass
        finally:
            with self._lock:
                self._busy.remove(executor)
                if outcome:
                    self._idle.append(executor)
                else:
                    executor.shutdown(kill_workers=True)
        return outcome or Outcome(killed=True, seconds=task.seconds)


class LocalPool:
    """`jobs` processes on this machine; by default, one for each core."""

    def __init__(self, jobs: int | None = None) -> None:
        from loky import cpu_count

        self._jobs: int = jobs or cpu_count()
        self._threads = ThreadPoolExecutor(self._jobs)
        self.processes = Processes()

    def capacity(self) -> int:
        return self._jobs

    def submit(self, task: Task) -> Future[Outcome]:
        return self._threads.submit(self.processes.run, task)

    def close(self) -> None:
        self.processes.close()
        self._threads.shutdown()


@contextmanager
def safe_path() -> Iterator[None]:
    """For starting an interpreter."""
    inherited = os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    try:
        yield
    finally:
        del os.environ[_SAFE_PATH]
        os.environ.update({_SAFE_PATH: inherited} if inherited else {})


def warm_up(pool: Pool, modules: Iterable[str]) -> None:
    """If the pool starts processes, start one ahead of its first task, and have it import these."""
    if isinstance(pool, LocalPool):
        pool.processes.warm_up(modules)


def _new_executor() -> Any:
    """An executor of one process, so that killing it costs no other task its work.

    loky starts a fresh interpreter and does not import the user's main script there.
    """
    from loky import ProcessPoolExecutor

    # loky replaces a process that has grown, which loses nothing and is no concern of the user's.
    warnings.filterwarnings("ignore", "A worker (was restarted|stopped) while some jobs")
    # A daemon, as a Dask worker is, may not have children lest they outlive it. Ours do not.
    multiprocessing.current_process().daemon = False
    # loky's helper processes take no environment but ours, and start with the first task.
    with safe_path():
        executor = ProcessPoolExecutor(
            1, initializer=_prepare, initargs=(os.getpid(),), env=ONE_THREAD | {_SAFE_PATH: "1"}
        )
        executor.submit(os.getpid)
    return executor


def _prepare(parent: int) -> None:
    # Ctrl-C is the parent's to handle, and so is standard output.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    allow_deep_trees()
    # A process that loky replaces would otherwise spend seconds taking its caches apart.
    atexit.register(os._exit, 0)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """Not by `getppid`, which on Windows goes on naming a dead parent."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def _import(*modules: str) -> None:
    if missing := [module for module in modules if module not in sys.modules]:
        for module in missing:
            importlib.import_module(module)
        # Libraries are most of the heap, and the collector need not scan them again.
        gc.collect()
        gc.freeze()


def _call(task: Task) -> Outcome:
    start = time.monotonic()
    try:
        with _quietly():
            value = task.function(*task.arguments, start + task.seconds)
    except Exception as error:
        return Outcome(error=_describe(error), seconds=time.monotonic() - start)
    return Outcome(value, seconds=time.monotonic() - start)


@contextmanager
def _quietly() -> Iterator[None]:
    """A search overflows and stalls solvers on purpose, and what they say of that helps no author.

    Compiled libraries write to the descriptors directly. PYTHONWARNINGS lets it all through.
    """
    if sys.warnoptions:
        yield
        return
    errors = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere, warnings.catch_warnings(action="ignore"):
            for descriptor in (1, 2):
                os.dup2(nowhere.fileno(), descriptor)
            yield
    finally:
        sys.stdout.flush()
        for descriptor in (1, 2):
            os.dup2(errors, descriptor)
        os.close(errors)


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}\n" + "".join(
        traceback.format_exception(error, limit=-8)
    )
