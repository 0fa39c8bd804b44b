"""The same tasks on a Dask cluster.

Dask cannot stop a running task, so each of its threads hands the task to a process that can be
killed. The scheduler itself runs a dead worker's tasks again.
"""

import pickle
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import cloudpickle

from verify.results.files import InputError
from verify.run.versions import Installation, versions
from verify.run.workers import Outcome, Processes, Task, allow_deep_trees

_CONNECT_SECONDS = 3
_WAIT_FOR_WORKERS_SECONDS = 30
_processes = Processes()


class ClusterPool:
    def __init__(self, address: str) -> None:
        self._address = _full_address(address)
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(
                "--scheduler needs Dask: install lemma-verify with its `dask` extra."
            ) from error
        try:
            self._client: Any = Client(
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, RuntimeError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {self._address}: {error}"
            ) from error
        self._threads, self._counted_at = 0, float("-inf")

    def capacity(self) -> int:
        """Workers come and go, so they are counted again every second."""
        start = time.monotonic()
        while not self._threads or time.monotonic() > self._counted_at + 1:
            try:
                self._threads = sum(self._client.nthreads().values())
            except Exception as error:
                raise InputError(f"lost the Dask scheduler at {self._address}: {error}") from error
            self._counted_at = time.monotonic()
            if self._counted_at > start + _WAIT_FOR_WORKERS_SECONDS and not self._threads:
                raise InputError(f"the Dask scheduler at {self._address} has no workers.")
            time.sleep(0 if self._threads else 0.2)
        return self._threads

    def submit(self, task: Task) -> Future[Outcome]:
        result: Future[Outcome] = Future()

        def relay(remote: Any) -> None:
            try:
                result.set_result(remote.result())
            except BaseException as error:
                message = f"the Dask cluster at {self._address} could not run a task: {error!r}"
                result.set_exception(InputError(message))

        # As bytes, the task is opaque to Dask, which would otherwise search and hash its trees.
        release = versions()["lemma-verify"]
        remote = self._client.submit(_run, cloudpickle.dumps(task), release, pure=False)
        remote.add_done_callback(relay)
        return result

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=_CONNECT_SECONDS)


def _full_address(address: str) -> str:
    """Given less than a host and a port, Dask would look up an address or start its own cluster."""
    full = address if "://" in address else f"tcp://{address}"
    with suppress(ValueError):
        parts = urlsplit(full)
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port:
            return full
    raise InputError(f"--scheduler takes an address such as tcp://HOST:8786, not {address!r}.")


def _run(task: bytes, release: str) -> Outcome:
    if (own := versions()["lemma-verify"]) != release:
        raise RuntimeError(f"the worker has lemma-verify {own}, and the client {release}")
    allow_deep_trees()
    return replace(_processes.run(pickle.loads(task)), elsewhere=Installation.here())
