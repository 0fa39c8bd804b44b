"""A real Dask scheduler and two workers on the loopback interface, started as the manual says."""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "parallel.md"
# Dask can look up its own address by aiming a socket at the internet. No process here may.
LOOPBACK_ONLY = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.bind") and isinstance(arguments[1], tuple):
        if arguments[1][0] not in ("127.0.0.1", "::1"):
            raise RuntimeError(f"{event} outside the loopback interface: {arguments[1]}")
sys.addaudithook(refuse)
"""


@pytest.fixture
def start(real_project):
    """Starts a command of this environment, which is killed when the test ends."""
    site = real_project.write("site/sitecustomize.py", LOOPBACK_ONLY).parent
    scratch = str(real_project.root)
    path = os.pathsep.join([str(site), str(MANUAL.parents[1])])
    environment = os.environ | {"PYTHONPATH": path, "DASK_TEMPORARY_DIRECTORY": scratch}

    @contextmanager
    def running(line, **options):
        with subprocess.Popen(
            [sys.executable, "-m", *shlex.split(line)], env=environment, text=True, **options
        ) as process:
            yield process
            process.kill()

    with ExitStack() as stack:
        yield lambda line, **options: stack.enter_context(running(line, **options))


@contextmanager
def closed_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def shards_done():
    return sum(
        file.read_text().count("\n") for file in Path("reports/.memory").glob("*numeric*.jsonl")
    )


BOTH_UP = """
import sys
from distributed import Client
with Client(sys.argv[1], timeout=90) as client:
    client.wait_for_workers(2, timeout=90)
"""
STUCK = """
import os, sys, time, psutil
from verify.run.cluster import ClusterPool
from verify.run.workers import Task
pool = ClusterPool(sys.argv[1])
def run(function, seconds):
    return pool.submit(Task(function, (), seconds, "os")).result()
worker = run(lambda _: os.getpid(), 60).value
killed = run(lambda _: time.sleep(600), 0.1).killed
print(killed, psutil.pid_exists(worker), run(lambda _: 7, 60).value)
pool.close()
"""


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_results(project, start):
    with closed_port() as port:
        manual = MANUAL.read_text(encoding="utf-8").replace("8786", str(port))
    scheduler, worker, client = re.findall(r"^(?:dask|verify) .*?(?= &$|$)", manual, re.MULTILINE)
    project.claims("square = claim(x**2 + y**2 >= 2 * x * y)\nwrong = erratum(x * y <= x + y)")
    # Workers run elsewhere, without the user's files.
    elsewhere = project.write("elsewhere/empty", "").parent
    scheduling = start(scheduler, cwd=elsewhere)
    # `python -m` looks in the current folder first, so the workers take this for their NumPy's.
    project.write("elsewhere/numpy-0.0.dist-info/METADATA", "Name: numpy\nVersion: 0.0\n")
    doomed = start(worker, cwd=elsewhere)
    # Under a nanny, which is Dask's default, a worker is a daemon process.
    start(worker.replace("--no-nanny", ""), cwd=elsewhere)
    project.write("both_up.py", BOTH_UP)
    assert start(f"both_up tcp://127.0.0.1:{port}").wait(120) == 0

    running = start(client)
    while shards_done() < 2 and running.poll() is None:
        time.sleep(0.01)
    doomed.kill()
    assert running.poll() is None
    assert running.wait(240) == 0
    local = client.removeprefix("verify ").replace(f"--scheduler tcp://127.0.0.1:{port}", "")
    assert project.verify(f"{local} --out local") == 0
    here = project.results("local")
    assert project.results() == here | {"versions": here["versions"] | {"numpy": "0.0"}}

    project.write("stuck.py", STUCK)
    stuck = start(f"stuck 127.0.0.1:{port}", stdout=subprocess.PIPE)
    assert stuck.communicate(timeout=120)[0] == "True False 7\n"

    earlier = shards_done()
    endless = start(client.replace("4000", "1e9"), stderr=subprocess.PIPE)
    while shards_done() == earlier and endless.poll() is None:
        time.sleep(0.01)
    scheduling.kill()
    assert f"at tcp://127.0.0.1:{port}" in endless.communicate(timeout=120)[1].splitlines()[-1]
    assert (endless.returncode, project.results()["partial"]) == (2, True)


@pytest.mark.slow
def test_an_unreachable_scheduler_is_a_clear_error(real_project, start):
    real_project.claims("square = claim(x**2 >= 0)")
    with closed_port() as port:
        client = start(f"verify run --scheduler 127.0.0.1:{port}", stderr=subprocess.PIPE)
        errors = client.communicate(timeout=60)[1]
    assert client.returncode == 2
    assert errors.startswith(f"verify: cannot reach a Dask scheduler at tcp://127.0.0.1:{port}")
    assert "Traceback" not in errors


@pytest.mark.parametrize("address", ["''", ":8786", "127.0.0.1", "inproc://127.0.0.1:1", "a:b"])
def test_an_incomplete_address_never_reaches_dask(project, monkeypatch, address):
    monkeypatch.setitem(sys.modules, "distributed", None)
    project.claims("square = claim(x**2 >= 0)")
    assert project.verify(f"run --scheduler {address}") == 2
    assert "takes an address such as" in project.err


def test_without_dask_the_extra_is_named(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    project.claims("square = claim(x**2 >= 0)")
    assert project.verify("run --scheduler 127.0.0.1:1") == 2
    assert "`dask` extra" in project.err
