"""The user's table of node attributes, and the places that it gives."""

import os
from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records import read_cells

NodeTable: TypeAlias = str | os.PathLike[str] | pd.DataFrame | None

_PLACES = (("x", "y"), ("longitude", "latitude"), ("lon", "lat"), ("lng", "lat"))


def read_attributes(nodes: NodeTable, channels: Sequence[Hashable]) -> pd.DataFrame:
    """The table's columns, with a row for each channel in order; empty cells for those that it leaves out.

    Names stand in the first column or, in a DataFrame, in the index. Rows for other names are ignored.
    """
    names = [str(name) for name in channels]
    if nodes is None:
        return pd.DataFrame(index=range(len(names)))
    what = "The nodes table" if isinstance(nodes, pd.DataFrame) else f"The nodes table {os.fspath(nodes)}"
    table = nodes.rename(columns=str) if isinstance(nodes, pd.DataFrame) else _read(nodes)
    first = next(iter(table.columns), None)
    if first in names and not isinstance(nodes, pd.DataFrame) and first not in set(table.iloc[:, 0]):
        raise InputError(f"{what} starts with the channel {first!r}; add a first line of column names.")
    if table.columns.has_duplicates:
        raise InputError(
            f"{what} repeats the column {table.columns[table.columns.duplicated()][0]!r}; rename one."
        )
    indexed = not isinstance(table.index, pd.RangeIndex) and table.index.map(str).isin(names).any()
    if not indexed and len(table.columns):
        table = table.set_index(table.columns[0])
    table = table.set_axis([text if text in names else text.strip() for text in map(str, table.index)])
    table = table[table.index.isin(names)]
    if not len(table):
        raise InputError(f"{what} names no channel; its first column must hold names such as {names[0]!r}.")
    if table.index.has_duplicates:
        raise InputError(
            f"{what} has several rows for {table.index[table.index.duplicated()][0]!r}; keep one."
        )
    with np.errstate(invalid="ignore"):  # pandas 2 tries an infinity as an integer
        table = table.convert_dtypes().reindex(names).reset_index(drop=True)
    places(table)
    return table


def places(attributes: pd.DataFrame) -> np.ndarray | None:
    """Where each channel stands, of shape (n, 2) with NaN where it is not given; None if nowhere."""
    columns = {name.strip().lower(): name for name in attributes.columns}
    pair = next((pair for pair in _PLACES if set(pair) <= set(columns)), None)
    if pair is None:
        return None
    x, y = (_numbers(attributes[columns[name]]) for name in pair)
    given = np.isfinite(x) & np.isfinite(y)
    if not given.any():
        return None
    if pair != ("x", "y"):
        if np.abs(y[given]).max() > 90 or np.abs(x[given]).max() > 360:
            raise InputError(
                "The nodes table needs latitude and longitude in degrees; name other units x and y."
            )
        x = ((x - x[given][0] + 180) % 360 - 180) * np.cos(np.radians(y[given].mean()))
    return np.where(given[:, None], np.column_stack([x, y]), np.nan)


def _read(path: str | os.PathLike[str]) -> pd.DataFrame:
    try:
        (header, *rows), decimal = read_cells(path)
    except InputError as error:
        raise InputError(f"The nodes table cannot be read: {error}") from None
    names, *others = (pd.Series([row[k] for row in rows], dtype="string") for k in range(len(header)))
    columns = [names, *(_typed(cells, decimal) for cells in others)]
    return pd.concat(columns, axis=1).set_axis(
        [name or f"column {k}" for k, name in enumerate(header, 1)], axis=1
    )


def _typed(cells: pd.Series, decimal: str) -> pd.Series:
    """Numbers or truth values if every filled cell is one, or else the text."""
    cells = cells.mask(cells == "")
    if (words := cells.str.strip().str.lower()).dropna().isin(["true", "false"]).all():
        return words == "true"
    try:
        return pd.to_numeric(words.str.replace(decimal, "."))
    except ValueError:
        return cells


def _numbers(column: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    wrong = column[column.notna().to_numpy() & ~np.isfinite(numbers)]
    if len(wrong):
        raise InputError(
            f"Column {column.name!r} of the nodes table must hold numbers; it has '{wrong.iloc[0]}'."
        )
    return numbers
