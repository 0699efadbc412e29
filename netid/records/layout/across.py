"""Tables whose time runs across the columns, as statistical offices publish them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, combinations
from pathlib import Path

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import MONTH, TEXT, Kind, kind_of, names_time, plain_name
from netid.records.layout.shape import Row, line_list
from netid.records.limits import check_size
from netid.records.numbers import decimal_mark
from netid.records.table import Options, Table
from netid.wording import counted, listing

_FEWEST_TIMES = 8
_IS_YEAR = re.compile(r"(18|19|20)\d\d").fullmatch


def read_across(
    head: list[Row], rest: Iterable[Row], source: str, options: Options, delimiter: str = ","
) -> Table | None:
    """Return the table turned round if it has a named row for each series and a column for each time.

    `rest` is not touched otherwise.
    """
    start = None if options.time else _header_at(head, options.header)
    if start is None:
        return None
    header, times = head[start], _times(head[start].cells)
    first, last = min(times), max(times)
    skipped = [row.line for row in head[:start] if not row.blank]
    rows: list[Row] = []
    notes = []
    for row in chain(head[start + 1 :], rest):
        if _times(row.cells):
            notes.append(f"Read the first table only; another follows at line {row.line} (--header).")
            break
        if row.comment or not _has_numbers(row, first):
            skipped += [row.line] * (not row.blank)
        elif len(row.cells) <= last or any(map(str.strip, row.cells[len(header.cells) :])):
            raise InputError(
                f"{source}, line {row.line}: the row has {len(row.cells)} fields where the table has "
                f"{len(header.cells)}. Correct or delete the line."
            )
        else:
            rows.append(row)
            check_size(len(times), len(rows), source)
    if not rows:
        return None
    notes.append(f"Read time across the columns, and {counted(len(rows), 'row')} as channels (--time).")
    if skipped:
        notes.append(f"Skipped {line_list(skipped)}, with no series (--header gives the line of times).")
    if others := [cell for k, cell in enumerate(header.cells) if k > first and k not in times and cell]:
        notes.append(f"Left out columns that are not times: {listing(others)} (--header).")
    values = [[row.cells[k] for k in times] for row in rows]
    decimal, doubtful = decimal_mark(chain.from_iterable(values[:50]), delimiter)
    if not options.decimal and (doubtful or decimal == ","):
        role = "the decimal mark" if decimal == "," else "a thousands mark"
        notes.append(f"Took the comma in numbers for {role} (--decimal).")
    columns = [pd.Series(cells, dtype=TEXT) for cells in [list(times.values()), *values]]
    names = _names([row.cells[:first] for row in rows], "\\" in header.cells[0])
    return Table(source, ["date", *names], columns, decimal=options.decimal or decimal, notes=notes)


def _times(cells: list[str]) -> dict[int, str]:
    """Return the times that head a row's columns, by position; none if it is not such a header."""

    def found(cells: list[str]) -> dict[int, str]:
        bare = enumerate(cell.partition(" [")[0].strip() for cell in cells)  # 1960 [YR1960]
        return {k: cell for k, cell in bare if _IS_YEAR(cell) or kind_of(cell) is Kind.STAMP}

    if len(found(cells[:40])) < _FEWEST_TIMES:
        return {}
    times = found(cells)
    years = [int(cell) for cell in times.values() if _IS_YEAR(cell)]
    even = not years or len(years) == len(times) and set(np.diff(years)) in ({1}, {-1})
    most = 2 * len(times) > sum(map(bool, cells))
    return times if even and most and len(set(times.values())) == len(times) else {}


def _has_numbers(row: Row, first: int) -> bool:
    return any(kind_of(cell) is Kind.NUMBER for cell in row.cells[first:])


def _header_at(head: list[Row], header_line: int | None) -> int | None:
    """Return the position of a row of times below which the rows have names, and no time of their own."""
    for position, row in enumerate(head):
        wanted = position < 30 if header_line is None else row.line == header_line
        if not wanted or not (times := _times(row.cells)):
            continue
        first = min(times)
        labels = [below.cells[:first] for below in head[position + 1 :] if _has_numbers(below, first)]
        kinds = [set(map(kind_of, cells)) for cells in labels]
        named = sum(Kind.TEXT in seen and Kind.STAMP not in seen for seen in kinds)
        timed = [k for k in range(first) if names_time(row.cells[k]) and "\\" not in row.cells[k]]
        dated = sum(any(re.search(r"\d", cells[k]) for k in timed) for cells in labels)
        return position if 2 * named > len(labels) > 2 * dated else None
    return None


def _names(labels: list[list[str]], packed: bool) -> list[str]:
    """Name rows by the fewest columns of text that tell them apart. A `packed` cell holds several."""
    if packed and len({cells[0].count(",") for cells in labels}) == 1:
        labels = [[*cells[0].split(","), *cells[1:]] for cells in labels]
    columns = [[cell.strip() for cell in column] for column in zip(*labels, strict=True)]
    text = [column for column in columns if any(kind_of(cell) is Kind.TEXT for cell in column)]
    varied = [column for column in text if len(set(column)) > 1][:8] or text[:1] or columns
    for chosen in chain(*(combinations(varied, size) for size in (1, 2, 3)), [varied]):
        names = [" ".join(filter(None, parts)) for parts in zip(*chosen, strict=True)]
        if len(set(names) - {""}) == len(names):
            break
    return names


def months_in_rows(table: Table) -> Table:
    """Return a table with a row for each year and a column for each month as the one series that it is."""
    names = [plain_name(name) for name in table.names]
    months = [k for k, name in enumerate(names) if re.fullmatch(MONTH, name)]
    if len(months) != 12 or len({names[k][:3] for k in months}) != 12 or "year" not in names:
        return table
    years = table.columns[names.index("year")]
    if not years.is_unique:
        return table
    table.notes.append("Read the twelve columns of months as one monthly channel (--time Year keeps them).")
    if others := [table.label(k) for k, name in enumerate(names) if k not in months and name != "year"]:
        table.notes.append(f"Left out columns that are not months: {listing(others)} (--time).")
    cells = np.column_stack([table.columns[k].astype(TEXT) for k in months]).ravel()
    columns = [np.repeat(years.to_numpy(), 12), [names[k] for k in months] * len(years), cells]
    return replace(
        table,
        names=["year", "month", Path(table.source).stem],
        columns=[pd.Series(column, dtype=TEXT) for column in columns],
        lines=None if table.lines is None else np.repeat(table.lines, 12),
    )
