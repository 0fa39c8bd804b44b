"""Being asked to stop: a cancelled job ends as Ctrl-C does, and neither cuts the reports short."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from types import FrameType

# Windows has only the last, and other systems only the first two.
_TERMINATING = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


def termination_as_interrupt() -> AbstractContextManager[None]:
    """A signal that is ignored, as under nohup, or that another program handles, is left so."""
    fatal = [number for number in _TERMINATING if signal.getsignal(number) == signal.SIG_DFL]
    return handling(fatal, signal.default_int_handler)


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """A CI runner sends a second signal, and people press Ctrl-C twice."""
    received: list[int] = []
    with handling([signal.SIGINT, *_TERMINATING], lambda number, _: received.append(number)):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def handling(
    numbers: Iterable[signal.Signals],
    handler: Callable[[int, FrameType | None], object] | signal.Handlers,
) -> Iterator[None]:
    with ExitStack() as restoring:
        # Python lets no other thread handle signals.
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                restoring.callback(signal.signal, number, signal.signal(number, handler))
        yield
