"""Leaves the terminal as it was. A progress bar that is killed has no chance to."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
from collections.abc import Iterator

SHOW_CURSOR_IN_PLAIN_COLOURS = b"\x1b[?25h\x1b[0m"


@contextlib.contextmanager
def kept() -> Iterator[None]:
    terminal = next((descriptor for descriptor in (2, 1) if os.isatty(descriptor)), None)
    try:
        with modes_kept(terminal):
            yield
    finally:
        with contextlib.suppress(OSError):
            if terminal is not None and os.environ.get("TERM") != "dumb":
                os.write(terminal, SHOW_CURSOR_IN_PLAIN_COLOURS)
            # A bar ends with no new line, in a log file too.
            os.write(2, b"\n")


@contextlib.contextmanager
def modes_kept(terminal: int | None) -> Iterator[None]:
    """Those such as whether typing is echoed."""
    if sys.platform == "win32" or terminal is None:
        yield
        return
    import termios

    modes, group = termios.tcgetattr(terminal), os.getpgrp()
    try:
        yield
    finally:
        # The launcher has left the foreground by now, and would be stopped for touching the terminal.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        with contextlib.suppress(OSError, termios.error):
            # If the front has been killed, the shell has the terminal, and has set modes of its own.
            if os.tcgetpgrp(terminal) == group:
                termios.tcsetattr(terminal, termios.TCSANOW, modes)
