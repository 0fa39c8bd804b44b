"""Real worker processes. The tasks are local functions, which travel by value."""

import os
import signal
import subprocess
import sys
import time
import warnings
from contextlib import closing

import psutil
import pytest

from verify.run.workers import LocalPool, Task, _call, completed


@pytest.fixture
def run():
    with closing(LocalPool(1)) as pool:
        yield lambda function, seconds=60: pool.submit(Task(function, (), seconds, "os")).result()


@pytest.mark.slow
def test_a_stuck_task_is_killed_and_the_next_one_runs(run):
    def ignore_everything(deadline):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)

    first = run(lambda deadline: os.getpid()).value
    assert run(ignore_everything, seconds=0.01).killed
    assert not psutil.pid_exists(first)
    assert run(lambda deadline: 7).value == 7


def test_a_killed_workers_task_is_run_again(run, tmp_path):
    def die_once(deadline):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return "done"

    assert run(die_once).value == "done"


@pytest.mark.slow
def test_a_task_that_always_fails_is_an_error_of_its_own(run):
    assert "died 3 times" in run(lambda deadline: os._exit(1)).error
    assert run(lambda deadline: 1 / 0).error.startswith("ZeroDivisionError")


def test_a_worker_has_one_thread_and_a_deep_stack(run, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "4")
    threads, limit = run(
        lambda _: (os.environ["OPENBLAS_NUM_THREADS"], sys.getrecursionlimit())
    ).value
    assert threads == "1"
    assert limit >= 20_000


def test_tasks_are_drawn_only_as_workers_come_free(inline_pool):
    drawn = []

    def tasks():
        for number in range(10**9):
            drawn.append(number)
            yield number, Task(lambda deadline: None, (), 1, "os")

    next(completed(inline_pool(3), tasks()))
    assert drawn == [0, 1, 2]


@pytest.mark.slow
def test_a_worker_does_not_outlive_a_killed_parent():
    script = """
import os, time
from verify.run.workers import LocalPool, Task
def as_on_windows(deadline):
    parent = os.getppid()
    os.getppid = lambda: parent
    return os.getpid()
pool = LocalPool(1)
print(pool.submit(Task(as_on_windows, (), 60, "os")).result().value, flush=True)
pool.submit(Task(lambda _: time.sleep(600), (), 600, "os")).result()
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    for _ in range(300):
        try:
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.1)
    worker.kill()
    pytest.fail("the worker was left running")


def test_what_libraries_say_during_a_task_is_discarded(capfd, monkeypatch):
    def noisy(deadline):
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)
        return os.write(2, b"panicked")

    saved = os.dup(1)
    try:
        monkeypatch.setattr(sys, "warnoptions", [])
        with warnings.catch_warnings(record=True, action="always") as heard:
            assert _call(Task(noisy, (), 60, "os")).value == 8
            assert not heard and capfd.readouterr().err == ""
            monkeypatch.setattr(sys, "warnoptions", ["default"])
            _call(Task(noisy, (), 60, "os"))
            assert heard and capfd.readouterr().err == "panicked"
    finally:
        os.dup2(saved, 1)
