"""Groups of options that commands share. Each group reaches its command as one argument.

@click.command()
@reads  # source: Source
@fits  # fitting: Fitting
def count(source, fitting):
    say(len(fitting.infer(source.read()).edges))
"""

import functools
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import Field, dataclass, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin

import click

from netid.cli.names import listed, read_names, read_pairs
from netid.cli.terminal import note, progress, stage
from netid.network.settings import QUESTION_SETTINGS, Settings

if TYPE_CHECKING:
    from netid.network.result import Network
    from netid.records import Record

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_PAIR_OPTIONS = ("forbid", "require", "allow")


@dataclass(frozen=True)
class Source:
    """The files of a command, and the options of ``netid.read`` that were given."""

    paths: tuple[Path, ...]
    options: dict[str, Any]

    @property
    def stem(self) -> str:
        """What outputs are named after by default."""
        return "stdin" if str(self.paths[0]) == "-" else Path(os.path.abspath(self.paths[0])).stem

    def read_all(self) -> "Record":
        """Every channel, with nothing printed."""
        from netid.records import read

        with stage("Reading"):
            return read(*self.paths, **self.options)

    def read(self) -> "Record":
        """The channels that a fit takes. A short account of the reading goes to standard error."""
        from netid.records import as_record, describe

        record = as_record(self.read_all())
        note(describe(record, short=True))
        return record


@dataclass(frozen=True)
class Fitting:
    """The options of ``netid.infer`` that were given."""

    options: dict[str, Any]

    @property
    def tables(self) -> list[Path]:
        """The files of pairs, which are inputs too."""
        values = [value for name in _PAIR_OPTIONS for value in self.options.get(name, ())]
        return [Path(value) for value in values if os.path.isfile(value)]

    @contextmanager
    def keywords(self, record: "Record") -> Iterator[dict[str, Any]]:
        """Keywords for ``infer`` and its like. Progress shows during the block."""
        options, channels = dict(self.options), set(map(str, record.frame.columns))
        for name in set(_PAIR_OPTIONS) & set(options):
            options[name] = [pair for text in options[name] for pair in read_pairs(text, channels, name)]
        if "inputs" in options:
            options["inputs"] = [name for text in options["inputs"] for name in read_names(text, channels)]
        if "scheduler" in options:
            options["client"] = options.pop("scheduler")
        with progress() as meter:
            yield {**options, "progress": meter}

    def infer(self, record: "Record", **more: Any) -> "Network":
        from netid.network.api import infer

        with self.keywords(record) as keywords:
            return infer(record, **keywords, **more)


def assignments(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> Any:
    """``NAME=VALUE``, once for each name. A name may hold ``=`` itself."""
    parts = [text.rpartition("=") for text in texts]
    if not all(name and value for name, _, value in parts):
        raise click.BadParameter(f"give {option.metavar}, and repeat the option for more.")
    return {name.strip(): value.strip() for name, _, value in parts} or None


def _number_or_word(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    for kind in (int, float):
        try:
            return kind(text or "")
        except ValueError:
            continue
    return text


def _option(flag: str, metavar: str | None, text: str, **more: Any) -> click.Option:
    return click.Option([flag], metavar=metavar, help=text, **more)


def _group(name: str, build: Callable[[dict[str, Any]], Any], parameters: Sequence[click.Parameter]) -> Any:
    """A decorator that adds ``parameters`` to a command, and hands it ``build`` of those that were given."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def bundled(**values: Any) -> Any:
            own = {str(parameter.name): values.pop(str(parameter.name)) for parameter in parameters}
            given = {key: value for key, value in own.items() if value is not None and value != ()}
            return command(**values, **{name: build(given)})

        # click lists a command's parameters in the reverse order of this attribute.
        vars(bundled)["__click_params__"] = [*getattr(command, "__click_params__", ()), *parameters[::-1]]
        return bundled

    return decorate


_MANY: dict[str, Any] = {"multiple": True, "callback": listed}
_READING = [
    click.Argument(["files"], nargs=-1, required=True, metavar="FILE...", type=click.Path(path_type=Path)),
    _option("--columns", "NAMES", "Only these channels: names, or patterns such as 'temp*'.", multiple=True),
    _option("--exclude", "NAMES", "Leave these channels out.", multiple=True),
    _option("--since", "TIME", "Only the rows from this time on, such as 2024-03-13."),
    _option("--until", "TIME", "Only the rows up to this time; a day or a month counts whole."),
    _option("--time", "NAMES", "The time column, or those of date and time, or 'none'.", **_MANY),
    _option("--run", "NAME", "The column that labels independent runs, or 'none'."),
    _option("--names", "NAMES", "The columns that name the series of a long table, or 'none'.", **_MANY),
    _option("--step", "STEP", "The time between rows, such as 15min or 1h.", callback=_number_or_word),
    _option("--dayfirst/--no-dayfirst", None, "Whether 01/02 is the first of February.", default=None),
    _option("--missing", "CODES", "The values that mean 'missing', such as -999, or 'none'.", **_MANY),
    _option("--timezone", "ZONE", "The zone of stamps that carry none, such as Europe/Oslo."),
    _option("--header", "LINE", "The line of column names, from 1; 0 if there is none.", type=int),
    _option("--sheet", "NAME", "The sheet of a workbook."),
    _option("--delimiter", "CHAR", "The field separator, or 'tab' or 'space'."),
    _option("--decimal", "CHAR", "The decimal mark."),
    _option("--encoding", "NAME", "The text encoding, such as cp1252."),
]
_JOBS = _option("--jobs", "N", "The number of threads.  [default: one a core]", type=int)
_KNOWLEDGE = [
    _option("--inputs", "NAMES", "Channels that nothing drives.", multiple=True),
    _option("--forbid", "PAIR", "No edge here: SOURCE,TARGET, or a CSV of such pairs.", multiple=True),
    _option("--require", "PAIR", "An edge that must be there; given like --forbid.", multiple=True),
    _option("--allow", "PAIR", "Edges only here; given like --forbid.", multiple=True),
]
_LONG_RUN = [
    _option("--stability", "N", "Give each edge the share of N resamples that keep it.", type=int),
    _option("--scheduler", "ADDRESS", "Spread the work over this Dask cluster."),
    _option("--checkpoint", "DIR", "Keep finished work here, and resume from it.", type=click.Path()),
]


def setting_option(setting: Field) -> click.Option:
    """The option for a field of ``Settings``. Its annotation says how it is typed."""
    members = get_args(setting.type) if isinstance(setting.type, UnionType) else [setting.type]
    kinds = {get_origin(member) or member for member in members} - {NoneType}
    how: dict[str, Any]
    if kinds == {bool}:
        how = {"is_flag": True, "default": None}
    elif kinds & {Mapping, dict}:
        how = {"multiple": True, "callback": assignments}
    elif Sequence in kinds:
        how = _MANY
    else:
        how = {"type": kinds.pop()} if len(kinds) == 1 else {"callback": _number_or_word}
    text = setting.metadata["help"] + (f"  [default: {setting.default}]" if setting.default else "")
    return _option(f"--{setting.name.replace('_', '-')}", setting.metadata["metavar"], text, **how)


def fit_options(
    *parameters: click.Parameter,
    scopes: Collection[str] = ("infer",),
    only: Collection[str] | None = None,
    without: Collection[str] = (),
) -> Decorator:
    """Pass ``fitting: Fitting``, with options of the functions that ``scopes`` names, and further ones."""
    settings = [
        setting_option(each) for each in fields(Settings) if each.metadata["scope"] in (None, *scopes)
    ]
    chosen = [p for p in (*settings, _JOBS, *_KNOWLEDGE) if only is None or p.name in only]
    return _group("fitting", Fitting, [*(p for p in chosen if p.name not in without), *parameters])


reads: Decorator = _group("source", lambda given: Source(given.pop("files"), given), _READING)
fits = fit_options()
fits_levels = fit_options(without=("volatility",))
fits_at_length = fit_options(*_LONG_RUN)
fits_node = fit_options(scopes=["identify"])
fits_questions = fit_options(only=(*QUESTION_SETTINGS, "jobs", "inputs", *_PAIR_OPTIONS))
fits_methods = fit_options(
    scopes=["infer", "identify"], without=("method", "volatility", "inputs", *_PAIR_OPTIONS)
)


def share_option(flag: str, default: float, text: str) -> Any:
    share = click.FloatRange(0, 1, min_open=True, max_open=True)
    return click.option(flag, type=share, default=default, show_default=True, metavar="SHARE", help=text)


level_option = share_option("--level", 0.9, "The probability that a value lies in its interval.")


def count_option(flag: str, default: int | None, text: str, low: int = 1, high: int = 10_000) -> Any:
    return click.option(
        flag, type=click.IntRange(low, high), default=default, show_default=True, metavar="N", help=text
    )
