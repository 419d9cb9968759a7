"""The terminal that a person plays in."""

from __future__ import annotations

import contextlib
import os
import queue
import shutil
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from outwit.commands.output import encodable, plain

if TYPE_CHECKING:
    from outwit import Span

# Waiting in short steps lets Ctrl-C through on every system.
_POLL_SECONDS = 0.1
# Erases above and below the cursor, then goes home. Terminals keep a copy after "erase all".
_WIPE = "\x1b[1J\x1b[J\x1b[H"
_HANGING_INDENT = " " * 4


class Quit(Exception):
    """The person has left."""


class ConsoleTerminal:
    """Reads lines on a thread of its own, so that a game can go on while the person thinks."""

    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._prompt: str | None = None
        self._is_live = sys.stdin is not None and sys.stdin.isatty()
        self._has_cleared = False
        threading.Thread(target=self._read, daemon=True).start()

    def show(self, *spans: Span) -> None:
        """Print a line, in colour unless that is off or the output is no terminal."""
        self._abandon_prompt()
        click.echo(_rendered(spans))

    def ask(self, prompt: str, timeout: float | None = None) -> tuple[str | None, float]:
        """A line, or None if the time runs out; and the seconds that passed."""
        if self._prompt != prompt:
            click.echo(_rendered([prompt]), nl=False)
        self._prompt, start = prompt, time.monotonic()
        while True:
            left = _POLL_SECONDS if timeout is None else start + timeout - time.monotonic()
            try:
                line = self._lines.get(timeout=min(max(left, 0.0), _POLL_SECONDS))
            except queue.Empty:
                if left <= 0:
                    return None, time.monotonic() - start
                continue
            if line is None or line.strip().lower() in ("q", "quit"):
                raise Quit
            # A terminal has echoed the end of the line, and a pipe has not.
            self._prompt = None
            if not self._is_live:
                click.echo(encodable(plain(line)))
            return line, time.monotonic() - start

    def pause(self, seconds: float) -> None:
        """Wait, if a person is there to see it."""
        if self._is_live:
            time.sleep(seconds)

    def clear(self) -> None:
        """Wipe the screen, if a person is there. What it held before the game is kept above."""
        if self._is_live and sys.stdout.isatty():
            self._abandon_prompt()
            if self._has_cleared:
                click.echo(_WIPE, nl=False)
            else:
                click.clear()
            self._has_cleared = True

    def _abandon_prompt(self) -> None:
        """Drop a half-typed answer. It would otherwise start the next line, unseen."""
        if self._prompt is None:
            return
        self._prompt = None
        click.echo()
        if self._is_live and sys.platform != "win32":
            import termios

            termios.tcflush(sys.stdin, termios.TCIFLUSH)

    def _read(self) -> None:
        with contextlib.suppress(OSError, ValueError, AttributeError):
            for line in _typed_lines():
                self._lines.put(line.rstrip("\r\n"))
        self._lines.put(None)


def _rendered(spans: Sequence[Span]) -> str:
    """The spans in their colours, broken between words where the terminal is too narrow."""
    from rich.console import Console
    from rich.text import Text

    line = Text()
    for span in spans:
        text, colour = (span, None) if isinstance(span, str) else span
        wanted = colour and not os.environ.get("NO_COLOR")
        line.append(encodable(plain(text)), f"bold {colour}" if wanted else None)
    console = Console(force_terminal=True, color_system="standard")
    width = shutil.get_terminal_size().columns
    rows = [line]
    if sys.stdout.isatty() and line.cell_len > width > 2 * len(_HANGING_INDENT):
        rows = list(line.wrap(console, width - len(_HANGING_INDENT)))
    with console.capture() as capture:
        console.print(Text("\n" + _HANGING_INDENT).join(rows), end="", soft_wrap=True)
    return capture.get()


def _typed_lines() -> Iterator[str]:
    try:
        descriptor = sys.stdin.fileno()
    except OSError:
        yield from sys.stdin
        return
    # Unbuffered, because a thread that holds stdin's lock at exit aborts the interpreter.
    with open(descriptor, "rb", buffering=0, closefd=False) as raw:
        for line in raw:
            yield line.decode(errors="replace")
