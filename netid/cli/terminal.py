"""All that commands print: results to standard output, notes and progress to standard error."""

import re
import sys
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
_QUIET_SECONDS = 1.5
_LINE_SECONDS = 10.0


def plain(text: object) -> str:
    """Text that a terminal shows and does not obey."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(text))


def say(text: object) -> None:
    """Print a result."""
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
    print(plain(text), file=sys.stderr, flush=True)


class _Meter:
    """Silent for quick work; then a bar on a terminal, and elsewhere a line now and then."""

    def __init__(self) -> None:
        self.start = self.shown = self.stage_start = monotonic()
        self.stage, self.done = "", 0
        self.bar: Progress | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = monotonic()
        fresh = stage != self.stage or done < self.done
        self.stage, self.done, self.stage_start = stage, done, now if fresh else self.stage_start
        if now - self.start < _QUIET_SECONDS:
            return
        left = ""
        if 0 < done < total and not fresh:
            left = f"about {_duration((now - self.stage_start) * (total - done) / done)} left"
        if sys.stderr.isatty():
            bar = self.bar = self.bar or _start_bar()
            bar.update(bar.task_ids[0], description=plain(stage), completed=done, total=total, left=left)
        elif now - self.shown >= _LINE_SECONDS:
            self.shown = now
            note(f"{stage}: {done} of {total}{', ' + left if left else ''}")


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
            meter.stage_start = monotonic()  # compiling says nothing of the time left

    meter = _Meter()
    try:
        with event.install_listener("numba:compile", Notice()):
            yield meter
    finally:
        if meter.bar:
            meter.bar.stop()
