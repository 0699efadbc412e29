"""The group of commands, and how a process of it starts and ends."""

import gc
import logging
import os
import sys
import warnings
from typing import Any

import click

from netid import __version__
from netid.cli.streams import Outlet
from netid.cli.terminal import note, watched
from netid.errors import InputError


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings(), watched():
                warnings.showwarning = lambda message, *rest, **more: note(f"Warning: {message}")
                return super().invoke(ctx)
        except InputError as error:
            note(f"Error: {error}")
        except MemoryError:
            note("Error: Out of memory. Use fewer channels (--columns), or fewer rows (a longer --step).")
        except (KeyboardInterrupt, SystemError) as error:
            if not _interrupted(error):
                raise
            note("Interrupted.")
            ctx.exit(130)
        ctx.exit(2)


def _interrupted(error: BaseException | None) -> bool:
    """Ctrl-C in a compiled loop arrives as the cause of a SystemError."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _interrupted(error.__cause__))


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="netid")
def program() -> None:
    """Find which channels of a time series drive which others.

    Start with `netid infer FILE`. `netid COMMAND --help` lists a command's options.
    """


def main() -> None:
    """Run the command as a process of its own."""
    results = Outlet(sys.__stdout__)
    if (sys.stdout, sys.stderr) == (sys.__stdout__, sys.__stderr__):  # a notebook has streams of its own
        sys.stdout, sys.stderr = results.text(), Outlet(sys.__stderr__).text()
    logging.disable(logging.ERROR)  # Dask logs tracebacks for faults that netid reports in a line
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    try:
        # Windows shells pass patterns on as typed; those of --columns must not be matched against files.
        program(prog_name="netid", windows_expand_args=False)
    except SystemExit as stop:
        if stop.code == 130:  # compiled loops cannot be interrupted, so do not wait for their threads
            os._exit(130)
        if results.loss and not stop.code:
            note(f"Error: Cannot write to standard output: {results.loss}. Output files are not affected.")
            sys.exit(2)
        raise
    finally:
        gc.freeze()  # spares the interpreter a last search of every library's objects for cycles
