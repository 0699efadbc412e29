"""A DataFrame to a table."""

import pandas as pd
import pyarrow as pa

from netid.errors import InputError
from netid.records.cells import TEXT, names_time
from netid.records.table import Table


def frame_table(frame: pd.DataFrame, source: str, literal: bool) -> Table:
    """Return a frame's columns, after the levels of its index unless that only numbers the rows."""
    index = frame.index
    names, columns = [], []
    if index.dtype.kind not in "iu" or names_time(index.name):
        for k in range(index.nlevels):
            level = index.get_level_values(k)
            names.append(_level_name(index, k) if level.name is None else level.name)
            columns.append(pd.Series(level))
    names += frame.columns.tolist()
    columns += [column.reset_index(drop=True) for _, column in frame.items()]
    if not len(frame) or not columns:
        raise InputError(f"{source} is empty: it has no rows of data.")
    return Table(source, names, [_plain(column) for column in columns], literal=literal)


def _level_name(index: pd.Index, k: int) -> str:
    """Name an unnamed level for its role: `concat` with keys puts runs first, `stack` puts names last."""
    kinds = [index.get_level_values(j).dtype.kind for j in range(index.nlevels)]
    if kinds[k] not in "iuf":
        return ""
    if k == 0 and len(kinds) > 1:
        return "run"
    return "name" if "M" in kinds else "time"


def _plain(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.array(column).to_pandas()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype == object:
        column = column.astype(object).infer_objects()
    if column.dtype == object:  # bytes, lists and the like are text too
        column = column.map(_written, na_action="ignore")
    return column.astype(TEXT) if column.dtype.kind == "O" else column


def _written(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
