"""Ctrl-C and SIGTERM end a command quietly, whatever it is doing."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

RETRY = 0.01  # seconds


@contextmanager
def interruptible() -> Iterator[None]:
    """Either signal makes the block raise `KeyboardInterrupt`, so that it tidies up.

    Python drops one that is raised in a finalizer or a C callback, where numba's compiler spends
    much of its time, and an import that is cut off may raise something else in its place.
    """
    interrupted, report = False, sys.unraisablehook

    def interrupt(*_: object) -> NoReturn:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    def on_dropped(dropped: Any) -> None:
        if dropped.exc_type is KeyboardInterrupt:
            signal.signal(signal.SIGALRM, interrupt)
            restore.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_REAL, RETRY)
        else:
            report(dropped)

    with ExitStack() as restore:
        restore.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, interrupt))
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # not in the background
            signal.signal(signal.SIGINT, interrupt)
            restore.callback(_hand_back, interrupt)
        sys.unraisablehook = on_dropped
        restore.callback(setattr, sys, "unraisablehook", report)
        try:
            yield
        except Exception:
            if interrupted:
                raise KeyboardInterrupt from None
            raise


def _hand_back(ours: object) -> None:
    """A node's own handler stays, or a second Ctrl-C would print a traceback as Python exits."""
    if signal.getsignal(signal.SIGINT) is ours:
        signal.signal(signal.SIGINT, signal.default_int_handler)
