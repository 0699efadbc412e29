"""CSV in which text never becomes a formula."""

from typing import Any

import pandas as pd

from netid.output.files import PathLike, atomic_write
from netid.wording import as_text


def table_bytes(frame: pd.DataFrame) -> bytes:
    """A frame as UTF-8 CSV. The index is written too, unless it merely numbers the rows."""
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind != "i":
        frame = frame.reset_index(allow_duplicates=True)
    safe = frame.rename(columns=_inert)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(_inert))
    # With both characters as the line end, the csv module quotes a cell that holds either.
    text = safe.to_csv(index=False, lineterminator="\r\n")
    # Excel takes a CSV for UTF-8 only if a byte order mark starts it. ASCII needs none.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="backslashreplace")


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a frame as CSV, atomically. Text that a spreadsheet would run gets a leading apostrophe."""
    with atomic_write(path) as file:
        file.write(table_bytes(frame))


def _inert(cell: Any) -> Any:
    cell = as_text(cell) if isinstance(cell, tuple) else cell
    risky = isinstance(cell, str) and (
        cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@"))
    )
    return f"'{cell}" if risky else cell
