"""Find the table in the first rows of a file: where its data starts, its shape and its names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import NamedTuple

from netid.errors import InputError
from netid.records.cells import MISSING_WORDS, VALUES, Kind, kind_of, names_time
from netid.records.layout.headers import choose_names, describes_columns
from netid.records.limits import check_limit

_JUDGED_CELLS = 12  # of each row, in looking for the table


class Row(NamedTuple):
    """The cells of a line, and its number from 1."""

    line: int
    cells: list[str]

    @property
    def blank(self) -> bool:
        return not any(cell.strip() for cell in self.cells)

    @property
    def comment(self) -> bool:
        first = self.cells[0].strip().lower() if self.cells else ""
        return first.startswith(("#", "//", "```")) and first not in MISSING_WORDS

    def kinds(self) -> list[Kind]:
        """Return the looks of the cells; of a wide row, the first and last that are filled."""
        cells = self.cells
        if len(cells) > 2 * _JUDGED_CELLS:
            cells = [cell for cell in cells if cell]
            cells = cells[:_JUDGED_CELLS] + cells[_JUDGED_CELLS:][-_JUDGED_CELLS:]
        kinds = [kind_of(cell) for cell in cells]
        values = [cell for cell, kind in zip(cells, kinds, strict=True) if kind in VALUES]
        if Kind.TEXT in kinds and "".join(values).replace(" ", "").isalpha():  # "Open" and "No" are names too
            return [kind if kind is Kind.EMPTY else Kind.TEXT for kind in kinds]
        return kinds


@dataclass(frozen=True)
class Layout:
    """A table's place and shape.

    `start` counts the rows before its data, `kinds` is the usual look of each column, and `key` is a column
    that every row of data fills with a value: the stamps, or else numbers in the first column.
    """

    start: int
    names: list[str]
    kinds: list[Kind]
    key: int | None
    header: list[list[str]]
    sample: list[list[str]]
    notes: list[str]

    @property
    def dated(self) -> bool:
        return self.key is not None and self.kinds[self.key] is Kind.STAMP


def find_layout(head: list[Row], source: str, header_line: int | None, spaced: Sequence[str] = ()) -> Layout:
    """Return the layout of the first table in `head`, the first rows of a file.

    If they were split at spaces, `spaced` holds the lines as written.
    """
    stretch = _first_stretch([k for k, row in enumerate(head) if row.line > (header_line or 0)], head)
    if not stretch:
        raise InputError(
            f"{source} has no rows of numbers in lines 1 to {head[-1].line}, so no numeric column. "
            "It needs a table with a row for each time; --delimiter and --header say how to read one."
        )
    picked = [head[k].cells for k in stretch[len(stretch) // 4 :]]
    width = Counter(map(len, picked)).most_common(1)[0][0]
    check_limit("channels", width, source)
    sample = picked[:: 1 + len(picked) * min(width, 200) // 2000]
    kinds = [_usual_kind(column) for column in list(zip_longest(*sample, fillvalue=""))[:width]]
    stamped = [k for k, kind in enumerate(kinds) if kind is Kind.STAMP]
    rows = [head[k].cells for k in stretch if len(head[k].cells) >= width]
    key = max(
        stamped[:8],  # the most complete
        key=lambda k: sum(kind_of(cells[k]) is Kind.STAMP for cells in rows),
        default=0 if kinds[0] is Kind.NUMBER else None,
    )
    start = next((k for k in stretch if not _heads_table(head[k], kinds, key, k == stretch[0])), stretch[0])

    digits = [bool(re.search(r"\d", "".join(row.cells))) for row in head[:2]]
    if start == 0 and header_line is None and digits == [False, True]:
        start = 1  # names that read as switches, such as ON and NO

    if header_line is None:
        above = _header_rows(head[:start], kinds)
        above = [] if above and _is_detail(above[-1], kinds, spaced) else above
    else:
        above = [row for row in head if row.line == header_line]
    header = [_aligned(row, kinds, spaced, source) for row in above]
    usual, width = width, max([width, *map(len, header)])
    kinds += [Kind.EMPTY] * (width - len(kinds))
    header = [cells + [""] * (width - len(cells)) for cells in header]
    wanted = [k for k in range(width) if kinds[k] is Kind.NUMBER and k != key]
    names, used = choose_names(header, wanted, key) if header else ([""] * width, [])
    while width > usual and not names[width - 1]:  # a title row that is longer than the table
        width -= 1
    names, kinds = names[:width], kinds[:width]
    _refuse_time_across(names if header else head[start].cells, source)

    named = {above[k].line for k in used}
    skipped = [row.line for row in head[:start] if not row.blank and row.line not in named]
    notes = [] if header else ["Found no header; columns are named by position (--header LINE)."]
    if skipped:
        notes.append(f"Skipped {line_list(skipped)} above the data (--header gives the line of names).")
    return Layout(start, names, kinds, key, [row.cells for row in above], sample, notes)


def line_list(lines: list[int]) -> str:
    """Return "line 3" or "lines 1-4, 7"."""
    spans = [[line for _, line in run] for _, run in groupby(enumerate(lines), lambda p: p[1] - p[0])]
    parts = [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
    return f"line{'s' * (len(lines) > 1)} {', '.join(parts[:5])}{' and more' * (len(parts) > 5)}"


def _first_stretch(positions: list[int], head: list[Row]) -> list[int]:
    """Return the first unbroken rows of values that are a table, and not details such as "Latitude,52.1".

    A small table gives way to one of another shape that is far longer.
    """
    stretches: list[list[int]] = [[]]
    tabular = [0.0]
    for k in positions:
        if head[k].blank or head[k].comment:
            continue
        kinds = head[k].kinds()
        values = sum(kind in VALUES for kind in kinds)
        if values or Kind.TEXT not in kinds and stretches[-1]:
            stretches[-1].append(k)
            # A few rows that start with a label are more often details than data.
            tabular[-1] += (values > 1 or Kind.STAMP in kinds) * (0.25 if kinds[0] is Kind.TEXT else 1)
        elif len(stretches[-1]) and not _is_remark(head, k, stretches[-1][0], stretches[-1][-1]):
            stretches.append([])
            tabular.append(0)
        if tabular[-1] >= 200:
            break
    longest = max(zip(tabular, stretches, strict=True), key=lambda pair: (pair[0], len(pair[1])))[1]
    for size, rows in zip(tabular, stretches, strict=True):
        if size >= 5 and (5 * size >= max(tabular) or _shape(head, rows) == _shape(head, longest)):
            return rows
    return longest


def _shape(head: list[Row], rows: list[int]) -> tuple[int, bool]:
    """Return the usual width of some rows, and whether they are dated."""
    middle = head[rows[len(rows) // 2]]
    return len(middle.cells), Kind.STAMP in middle.kinds()


def _is_remark(head: list[Row], k: int, start: int, before: int) -> bool:
    """Tell whether row k is a lone remark, or the header again, after the rows from `start` to `before`."""
    if head[k].cells in [row.cells for row in head[max(0, start - 4) : start]]:
        return True
    if before != k - 1 or k + 1 == len(head) or sum(map(bool, head[k].cells)) > 1:
        return False
    return head[before].kinds() == head[k + 1].kinds()


def _usual_kind(cells: tuple[str, ...]) -> Kind:
    counts = Counter(kind for kind in map(kind_of, cells) if kind is not Kind.EMPTY)
    return counts.most_common(1)[0][0] if counts else Kind.EMPTY


def _heads_table(row: Row, kinds: list[Kind], key: int | None, first: bool) -> bool:
    """Tell whether a row with some values in it still belongs above the data."""
    if 2 * len(row.cells) <= sum(kind is not Kind.EMPTY for kind in kinds) and Kind.STAMP not in row.kinds():
        return True
    cells = [cell.strip() for cell in row.cells] + [""] * len(kinds)
    if key is not None and kinds[key] is Kind.STAMP:
        seen = [kind_of(cell) for cell in cells[: len(kinds)]]
        labelled = key > 0 and cells[0].endswith(":") or len(row.cells) == 2 < len(kinds) and key == 1
        timed = (Kind.STAMP, Kind.STAMP) in zip(seen, kinds, strict=True)
        untimed = seen[key] is Kind.EMPTY and cells[key] != "" and Kind.TEXT not in seen  # "-,1.5,2.5"
        return labelled or not (timed or untimed or re.match(r"\d+[-/.:]\d", cells[key]))
    numbered = row.cells[1:] if cells[0] == "" else row.cells
    if first and len(numbered) > 1 and numbered == [str(k) for k in range(len(numbered))]:
        return True
    seen = [kind_of(cell) for cell, kind in zip(cells, kinds, strict=False) if kind is Kind.NUMBER]
    return key is not None and seen[0] is Kind.TEXT or 2 * seen.count(Kind.TEXT) > len(seen)


def _header_rows(above: list[Row], kinds: list[Kind]) -> list[Row]:
    """Return the rows just above the data that span its columns. Comments count if no other row does."""
    width = sum(kind is not Kind.EMPTY for kind in kinds)
    rows: list[Row] = []
    commented = False
    for row in reversed(above):
        named = any(sum(map(bool, r.cells)) > 1 and not describes_columns(r.cells) for r in rows)
        cells = [cell.strip() for cell in row.cells]
        if row.comment:
            cells[0] = cells[0].lstrip("#/ ")
            cells = cells[1:] if not cells[0] and len(cells) > len(kinds) else cells
            if named and not commented or len(cells) != len(kinds):
                if rows:
                    break
                continue
        if row.blank or re.fullmatch(r"[-=+|]*", "".join(cells)) and "--" in "".join(cells):
            if named:
                break
            continue
        lone = sum(map(bool, cells)) == 1 and cells[0] != "" and width > 1
        detail = width > 2 and cells[0] != "" and not any(cells[2:])  # "Site,North,,"
        if len(rows) == 10 or rows and (lone or detail or len(cells) < min(width, len(rows[0].cells))):
            break
        if not lone or names_time(cells[0]) and len(cells) == len(kinds):
            rows.append(Row(row.line, cells))
            commented = row.comment
    return rows[::-1]


def _is_detail(row: Row, kinds: list[Kind], spaced: Sequence[str]) -> bool:
    """Tell whether a line above the data is a title or a detail, where names that do not fit are a fault."""
    width, cells = sum(kind is not Kind.EMPTY for kind in kinds), len(row.cells)
    if width - 1 <= cells <= len(kinds) or names_time(row.cells[0]):
        return False
    valued = any(kind in VALUES for kind in row.kinds()) or re.search("[:=] ", " ".join(row.cells))
    # Decimal commas at most double the fields of a row.
    return bool(valued) and (cells < width or bool(spaced)) or 2 * cells < width


def _aligned(row: Row, kinds: list[Kind], spaced: Sequence[str], source: str) -> list[str]:
    """Return a header row with each name above its column."""
    cells = [" ".join(cell.split()) for cell in row.cells]
    if spaced and len(cells) > len(kinds):
        wide = re.split(r"\s\s+|\t", "".join(spaced[row.line - 1 : row.line]).strip("#\n "))
        narrow = re.split(r" (?![(\[])", " ".join(cells).lstrip("# "))
        cells = wide if len(narrow) > len(kinds) >= len(wide) > 1 else narrow
    if len(cells) == len(kinds) - 1 and kinds[-1] is not Kind.EMPTY:
        if kinds[:2] == [Kind.STAMP] * 2 and spaced:
            cells.insert(1, "")  # the space inside a stamp split it
        elif not names_time(cells[0]) or kinds[0] is not Kind.STAMP and kinds[1] is Kind.STAMP:
            cells.insert(0, "")  # R writes no name above its row labels
    if any(kind is not Kind.EMPTY for kind in kinds[len(cells) :]) or spaced and len(cells) > len(kinds):
        raise InputError(
            f"{source}, line {row.line}: the header has {len(cells)} fields but the rows below have "
            f"{len(kinds)}. Quote fields that hold the separator, or give --delimiter or --header."
        )
    return cells


def _refuse_time_across(names: list[str], source: str) -> None:
    years = [int(name) for name in names if re.fullmatch(r"(19|20)\d\d", name)]
    in_years = len(years) > 1 and years == list(range(years[0], years[0] + len(years)))
    dated = len(years) if in_years else sum(kind_of(name) is Kind.STAMP for name in names)
    if dated >= 8 and 2 * dated > len(names) and not any(map(names_time, names)):
        raise InputError(f"{source} has a column for each time. Transpose it, so that each time is a row.")
