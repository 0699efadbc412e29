"""All that commands print: results to standard output, notes and progress to standard error."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd
    from rich.progress import Progress

# Control characters but the line end, and the marks that reorder text.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SHOWN = 20  # rows of a long table
_QUIET_SECONDS = 1.5  # before a bar appears; a line, which stays, waits twice as long
_LINE_SECONDS = 10.0  # between lines
_TICK_SECONDS = 0.5  # between looks at work that reports nothing
_WORKING = "Working"  # the stage of work that has no name


def plain(text: object) -> str:
    """Text that a terminal shows and does not obey."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(text))


def say(text: object) -> None:
    """Print a result."""
    with _meter.paused():
        click.echo(plain(text))


def say_table(table: "pd.DataFrame", **options: Any) -> None:
    """Print a whole table as a result. ``options`` are those of ``DataFrame.to_string``."""
    say(table.to_string(**{"float_format": "{:.4g}".format, **options}))


def say_head(table: "pd.DataFrame", **options: Any) -> None:
    """Print the first rows of a long table."""
    if len(table):
        say_table(table.head(_SHOWN), index=False, **options)
    if len(table) > _SHOWN:
        say(f"and {len(table) - _SHOWN:,} more")


def note(text: object) -> None:
    """Print something that is not a result."""
    with _meter.paused():
        print(plain(text), file=sys.stderr, flush=True)


class _Meter:
    """Silent for quick work; then a bar on a terminal, and elsewhere a line now and then."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.bar: Progress | None = None
        self.reset()

    def reset(self) -> None:
        self.printed = self.stage_start = monotonic()
        self.next_line = self.printed + 2 * _QUIET_SECONDS
        self.stage, self.done, self.total, self.left = _WORKING, 0, 0, ""

    def begin(self, stage: str) -> None:
        """Start a stage whose parts are not counted."""
        with self.lock:
            self.stage, self.done, self.total, self.left, self.stage_start = stage, 0, 0, "", monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        with self.lock:
            self.left = ""
            if stage != self.stage or done < self.done:
                self.begin(stage)
            elif 0 < done < total:
                self.left = (
                    f"about {_duration((monotonic() - self.stage_start) * (total - done) / done)} left"
                )
            self.done, self.total = done, total
            self.show()

    def show(self) -> None:
        with self.lock:
            now = monotonic()
            time = self.left or f"{_duration(now - self.stage_start)} so far"
            if not sys.stderr.isatty():
                if now >= self.next_line:
                    self.next_line = now + _LINE_SECONDS
                    note(f"{self.stage}: {f'{self.done} of {self.total}, ' if self.total else ''}{time}")
            elif now - self.printed >= _QUIET_SECONDS:
                bar = self.bar = self.bar or _start_bar()
                bar.tasks[0].total = self.total or None  # without a total, the bar pulses
                bar.update(bar.task_ids[0], description=plain(self.stage), completed=self.done, left=time)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Take the bar away, so that text can be printed."""
        with self.lock:
            if self.bar:
                self.bar.stop()
            self.bar = None
            yield
            self.printed = monotonic()


_meter = _Meter()


@contextmanager
def watched() -> Iterator[None]:
    """Around a command: a thread keeps the meter going, also through work that reports nothing."""
    ended = threading.Event()

    def tick() -> None:
        while not ended.wait(_TICK_SECONDS):
            _meter.show()

    _meter.reset()
    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        with _meter.paused():
            _meter.begin(_WORKING)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Name the work within the block, for the meter."""
    _meter.begin(name)
    try:
        yield
    finally:
        _meter.begin(_WORKING)


def _start_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}"),
        console=Console(file=sys.stderr),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", left="")
    bar.start()
    return bar


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A callback for ``progress=``. Within the block, the user is also told if loops must be compiled."""
    from numba.core import event

    class Notice(event.Listener):
        told = False

        def on_start(self, compiling: event.Event) -> None:
            if not Notice.told:
                Notice.told = True
                note("Compiling netid's inner loops. This happens once, and can take half a minute.")

        def on_end(self, compiling: event.Event) -> None:
            _meter.stage_start = monotonic()  # compiling says nothing of the time left

    with stage(_WORKING), event.install_listener("numba:compile", Notice()):
        yield _meter
