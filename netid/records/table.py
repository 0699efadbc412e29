"""What passes between the stages of reading: options, tables as written, and blocks of channels."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import look_of
from netid.wording import did_you_mean


@dataclass(frozen=True)
class Options:
    """The user's overrides; `read` describes them."""

    time: tuple[str, ...] = ()
    run: str | None = None
    names: tuple[str, ...] = ()
    dayfirst: bool | None = None
    timezone: str | None = None
    missing: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    header: int | None = None
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None


@dataclass
class Table:
    """Named columns of text, numbers or stamps, whose roles are not yet known.

    `lines` is each row's line in the file, and `decimal` the mark that its numbers seem to use. A `literal`
    table comes from a frame: none of its numeric columns, values or rows is taken for anything but data.
    `keys` are the columns that come from the names of a partitioned folder.
    """

    source: str
    names: list[Hashable]
    columns: list[pd.Series]
    lines: np.ndarray | None = None
    decimal: str = "."
    literal: bool = False
    notes: list[str] = field(default_factory=list)
    keys: frozenset[str] = frozenset()

    @cached_property
    def looks(self) -> list[str]:
        """What each column seems to hold."""
        return [look_of(column) for column in self.columns]

    def place(self, row: int) -> str:
        """Return where a row is, for a message."""
        if self.lines is None:
            return f"{self.source}, row {row + 1}"
        return f"{self.source}, line {self.lines[row]}"

    def label(self, position: int) -> Hashable:
        """Return a column's name, or one made from its position."""
        return f"column {position + 1}" if self.names[position] == "" else self.names[position]

    def positions(self, names: tuple[str, ...], option: str) -> list[int]:
        """Return the positions of the columns that an option names, one by one or with commas between."""
        parts = [part for name in names for part in ([name] if name in self.names else name.split(","))]
        return [self.position(part.strip(), option) for part in parts]

    def position(self, name: str, option: str) -> int:
        """Return the position of the column that an option names, in any letter case."""
        labels = [str(self.label(k)) for k in range(len(self.names))]
        for fold in (str, str.casefold):
            if fold(name) in (folded := [fold(label) for label in labels]):
                return folded.index(fold(name))
        raise InputError(f"{option}: {self.source} has no column {name!r}. {did_you_mean(name, labels)}")


@dataclass(frozen=True)
class Block:
    """Channels that share their rows: a wide table, or one name's rows in a long table.

    `times` holds stamps or numbers, or is None. `runs` holds each row's run label, or is None.
    `labels` is the index of a frame that has no times, and `unit` the length of 1 in numeric times, if known.
    """

    source: str
    names: list[Hashable]
    values: list[np.ndarray]
    times: pd.Index | None = None
    runs: np.ndarray | None = None
    labels: pd.Index | None = None
    unit: pd.Timedelta | None = None

    def take(self, rows: np.ndarray) -> "Block":
        """Return the block with only the rows at these positions, or under this mask."""
        return replace(
            self,
            values=[column[rows] for column in self.values],
            times=None if self.times is None else self.times[rows],
            runs=None if self.runs is None else self.runs[rows],
            labels=None if self.labels is None else self.labels[rows],
        )

    def keep(self, mask: list[bool]) -> "Block":
        """Return the block with only the channels under the mask."""
        return replace(self, names=list(compress(self.names, mask)), values=list(compress(self.values, mask)))

    def filled(self) -> np.ndarray:
        """Return a mask of the rows with at least one value."""
        empty = np.isnan(self.values[0])
        for column in self.values[1:]:
            if empty.any():
                empty &= np.isnan(column)
        return ~empty


def is_off(option: tuple[str, ...]) -> bool:
    """Tell whether an option was given as "none", which switches its guess off."""
    return [word.lower() for word in option] == ["none"]
