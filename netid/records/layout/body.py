"""Collect a table's rows up to its end, leaving out remarks and footers and refusing ragged rows."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from netid.errors import InputError
from netid.records.cells import STAMP, TEXT, VALUES, Kind, kind_of
from netid.records.layout.shape import Layout, Row, line_list
from netid.records.limits import check_size

_IS_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|mean|average|min(imum)?|max(imum)?):?", re.I).fullmatch
_BATCH_CELLS = 500_000
CUT_SHORT = "Left out line {}, the last, which is cut short."


def take_head(rows: Iterator[Row], header_line: int | None) -> list[Row]:
    """Return enough rows to find a table in, after any comments and the line of names if given."""
    head: list[Row] = []
    counted = cells = 0
    for row in islice(rows, 100_000 + (header_line or 0)):
        head.append(row)
        if row.line < (header_line or 0):
            continue
        counted += not (row.blank or row.comment)
        cells += len(row.cells)
        if counted >= 500 or cells > 200_000 and counted >= 30 or cells > 2_000_000:
            break
    return head


def collect(
    rows: Iterable[Row], layout: Layout, source: str
) -> tuple[list[pd.Series], np.ndarray, list[str]]:
    """Return the columns of text, each row's line, and notes. `rows` begins with the first row of data."""
    width = len(layout.names)
    notes: list[str] = []
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    data = _data_rows(rows, layout, source, notes)
    while batch := list(islice(data, 1 + _BATCH_CELLS // width)):
        lines += [row.line for row in batch]
        check_size(len(lines), width, source)
        for column, cells in zip(chunks, zip(*(row.cells for row in batch), strict=True), strict=True):
            column.append(pa.array(cells, pa.large_string()))
    if not lines:
        raise InputError(f"{source} has no rows of data. Give the line of column names with --header.")
    return [pd.Series(pa.chunked_array(column), dtype=TEXT) for column in chunks], np.array(lines), notes


def whole_row_test(layout: Layout) -> Callable[[list[str]], bool]:
    """Return a quick test of whether cells are plainly a whole row of data."""
    width, key = len(layout.names), layout.key
    is_key = re.compile(STAMP if layout.dated else r"[\d.,+e-]+", re.IGNORECASE).fullmatch
    return lambda cells: bool(
        len(cells) == width and key is not None and is_key(cells[key]) and cells[0][:1] != "#"
    )


def _data_rows(rows: Iterable[Row], layout: Layout, source: str, notes: list[str]) -> Iterator[Row]:
    width, dated, is_whole = len(layout.names), layout.dated, whole_row_test(layout)
    needed = _fields_needed(layout)
    skipped: list[int] = []
    held: list[Row] = []  # rows that are not data; what they are depends on whether more data follows
    short: Row | None = None  # a fault, unless no data follows
    parted = False
    for row in rows:
        cells = row.cells
        if not is_whole(cells):
            if row.blank:
                if not dated and len(cells) == width and not held:
                    yield row
                parted = True
                continue
            if row.comment:
                skipped.append(row.line)
                continue
            if not _is_data(row, layout, dated):
                held.append(row)
                continue
        if held:
            if _starts_table(held, parted, layout):
                notes.append(
                    f"Read the first table only; another follows at line {held[0].line} "
                    "(--header gives the line of names of the one to read)."
                )
                held = []
                break
            for other in held:
                if not any(kind in VALUES for kind in other.kinds()) or other.cells in layout.header:
                    skipped.append(other.line)
                elif dated:
                    raise InputError(
                        f"{source}, line {other.line}: this row has no readable time where the others have. "
                        "Correct or delete the line."
                    )
                else:
                    yield _fitted(other, width, needed, source)
            held = []
        parted = False
        if short:
            _fitted(short, width, needed, source)
        if len(cells) < needed:
            short = row
        else:
            yield row if len(cells) == width else _fitted(row, width, needed, source)
    if short:
        notes.append(CUT_SHORT.format(short.line))
    if skipped:
        notes.append(f"Skipped comments or repeated headers among the data: {line_list(sorted(skipped))}.")
    if held:
        notes.append(f"Skipped {line_list([row.line for row in held])} below the data, as a footer.")


def _fields_needed(layout: Layout) -> int:
    """Return the fields that a row must have: only empty columns and rare remarks may be left off its end."""
    for k in reversed(range(len(layout.kinds))):
        filled = sum(len(cells) > k and cells[k].strip() != "" for cells in layout.sample)
        if layout.kinds[k] in VALUES or 2 * filled > len(layout.sample):
            return k + 1
    return 0


def _is_data(row: Row, layout: Layout, dated: bool) -> bool:
    """Tell whether a row is data, whole or not."""
    kinds, key = row.kinds(), layout.key
    if Kind.TEXT not in kinds or not re.search(r"[^\d\s.,:/+-]", "".join(row.cells)):
        return bool(re.search(r"\d", "".join(row.cells))) or len(row.cells) == len(layout.names)
    if any(_IS_TOTAL(cell.strip()) for cell in row.cells[:2]) and Kind.STAMP not in kinds:
        return False
    if key is None or key >= len(row.cells):
        return (
            len(row.cells) > 1
            and kinds[:2] == layout.kinds[:2]
            or (len(row.cells) == len(layout.names) and any(kind in VALUES for kind in kinds))
        )
    if len(row.cells) != len(layout.names) and Kind.STAMP in kinds and key == 0:
        return kinds[0] is Kind.STAMP
    seen = kind_of(row.cells[key])
    if seen is Kind.EMPTY:
        return Kind.NUMBER in kinds and len(row.cells) == len(layout.names)
    return seen in VALUES or dated and bool(re.match(r"\d+[-/.:]\d", row.cells[key]))


def _starts_table(held: list[Row], parted: bool, layout: Layout) -> bool:
    """Tell whether rows that interrupt the data, after an empty line or not, head another table."""
    others = [row for row in held if [cell.strip() for cell in row.cells] not in layout.header]
    names = [row for row in others if row.kinds().count(Kind.TEXT) >= max(2, len(row.kinds()) - 1)]
    return (
        parted
        or bool(others)
        and len(others) < len(held)
        or any(len(row.cells) >= min(len(layout.names), 3) for row in names)
    )


def _fitted(row: Row, width: int, needed: int, source: str) -> Row:
    cells = row.cells
    if len(cells) < needed or any(cell.strip() for cell in cells[width:]):
        fault = "is cut short" if len(cells) < needed else "has too many fields"
        raise InputError(
            f"{source}, line {row.line}: the row {fault}, with {len(cells)} where the table has {width}. "
            "Correct or delete the line."
        )
    return Row(row.line, cells[:width] + [""] * (width - len(cells)))
