"""Delimited text to a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer
import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import VALUES, Kind, kind_of
from netid.records.formats.bulk import read_regular
from netid.records.layout.across import read_across
from netid.records.layout.body import CUT_SHORT, collect, take_head, whole_row_test
from netid.records.layout.shape import Layout, Row, find_layout
from netid.records.limits import LIMITS, check_limit
from netid.records.numbers import decimal_mark
from netid.records.table import Options, Table

_DELIMITERS = "\t;|, "
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # in order of preference; any bytes are Latin-1
_SAMPLE_BYTES = 2**21
_FOOTER_LINES = 200


def read_delimited(path: Path, source: str, options: Options) -> Table:
    """Return the first table of a text file."""
    encoding = options.encoding or _encoding(path)
    with path.open(encoding=encoding, errors="replace") as stream:
        lines = _lines(stream, source)
        first = _sample_lines(lines)
        delimiter = options.delimiter or _delimiter(first)
        rows = _rows(chain(first, lines), delimiter, source)
        head = take_head(rows, options.header)
        if all(row.blank for row in head):
            raise InputError(f"{source} is empty: line 1 holds nothing. Export it again.")
        if across := read_across(head, rows, source, options, delimiter):
            return across
        layout = find_layout(head, source, options.header, first if delimiter == " " else ())
        decimal, doubtful = decimal_mark(chain.from_iterable(layout.sample), delimiter)
        decimal = options.decimal or decimal
        body = None
        if following := list(islice(rows, 1)):
            body = _in_bulk(path, source, encoding, delimiter, decimal, layout, head[layout.start].line)
        columns, numbers, notes = body or collect(
            chain(head[layout.start :], following, rows), layout, source
        )
    if not notes and _ends_inside_a_number(path, encoding, delimiter, layout):
        notes.append(CUT_SHORT.format(numbers[-1]))
        columns, numbers = [column.iloc[:-1] for column in columns], numbers[:-1]
    if not options.decimal and (doubtful or decimal == ","):
        role = "the decimal mark" if decimal == "," else "a thousands mark"
        notes.append(f"Took the comma in numbers for {role} (--decimal).")
    if not options.encoding and not encoding.startswith("utf"):
        notes.append(f"Read the text as {encoding} (--encoding).")
    return Table(source, list(layout.names), columns, numbers, decimal, notes=layout.notes + notes)


def text_cells(path: Path, source: str) -> tuple[list[list[str]], str]:
    """Return the rows of a small text table of names, as written, and its decimal mark."""
    with path.open(encoding=_encoding(path), errors="replace") as stream:
        lines = list(_lines(stream, source))
    lines = [line for line in lines if not re.fullmatch(r"sep=.\s*", line)]  # Excel's hint
    sample = [line for line in lines[:300] if line.strip() and not line.startswith("# ")]

    def merit(delimiter: str) -> tuple[bool, bool]:
        widths = [len(next(_split([line], delimiter))) for line in sample] or [0]
        return 2 * sum(width > 1 for width in widths) > len(widths), min(widths) == max(widths) > 1

    # Names have no look to judge by, and hold spaces.
    delimiter = max(_DELIMITERS[:-1], key=merit)
    delimiter = delimiter if any(merit(delimiter)) else " " if all(merit(" ")) else ","
    rows = [row.cells for row in _rows(lines, delimiter, source)]
    return rows, decimal_mark(chain.from_iterable(rows), delimiter)[0]


def _in_bulk(
    path: Path, source: str, encoding: str, delimiter: str, decimal: str, layout: Layout, first_line: int
) -> tuple[list[pd.Series], np.ndarray, list[str]] | None:
    """Return what `collect` would, if every line down to a short footer is a whole row."""
    stop, is_whole = path.stat().st_size, whole_row_test(layout)
    with path.open("rb") as stream:
        stream.seek(max(0, stop - _SAMPLE_BYTES))
        ending = stream.read().splitlines(keepends=True)[1:][-_FOOTER_LINES:]
    tail: list[str] = []
    for line in reversed(ending):
        tail.insert(0, line.decode(encoding, "replace").rstrip("\r\n") + "\n")
        if len(line) > csv.field_size_limit() or is_whole(next(_split(tail[:1], delimiter))):
            stop -= sum(map(len, ending[len(ending) - len(tail) + 1 :]))
            break
    else:
        tail = []
    columns = read_regular(path, source, encoding, delimiter, decimal, layout, first_line, stop)
    if columns is None:
        return None
    numbers = first_line + np.arange(len(columns[0]))
    if len(tail) < 2:
        return columns, numbers, []
    _, kept, notes = collect(_rows(tail, delimiter, source, int(numbers[-1])), layout, source)
    return (columns, numbers, notes) if len(kept) == 1 and "\0" not in "".join(tail) else None


def _encoding(path: Path) -> str:
    with path.open("rb") as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0]
    fitting = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, steps=1)
    # The library's own ranking goes by prose, of which a table of numbers has too little.
    return min((name for match in fitting for name in match.could_be_from_charset), key=_ENCODINGS.index)


def _lines(stream: TextIO, source: str) -> Iterator[str]:
    longest = LIMITS["characters in a line"]
    for number, line in enumerate(iter(partial(stream.readline, longest + 1), ""), 1):
        line = line.rstrip("\0") if number > 20 else line  # a loss of power pads the last line
        if "\0" in line or number <= 20 and re.search(r"[\x01-\x08]", line):
            raise InputError(
                f"{source}, line {number}: this is binary data, not text. netid reads delimited text, "
                "workbooks, JSON and Parquet; save it as one of those, or give --encoding."
            )
        if len(line) > longest:
            check_limit("characters in a line", len(line), f"{source}, line {number},")
        yield line.removeprefix("\ufeff")


def _sample_lines(lines: Iterator[str]) -> list[str]:
    sample: list[str] = []
    size = counted = 0
    for line in islice(lines, 100_000):
        sample.append(line)
        size += len(line)
        counted += not line.startswith("#")
        if counted >= 300 or size > _SAMPLE_BYTES:
            break
    return sample


def _split(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _delimiter(lines: list[str]) -> str:
    """Return the delimiter that cuts the most text into numbers and dates."""
    lines = [line[:600] for line in lines if not line.startswith("#") and re.search(r"\w", line)]
    lines = lines[:: 1 + len(lines) // 20]

    def merit(delimiter: str) -> tuple[float, int]:
        rows = [next(_split([line], delimiter)) for line in lines]
        split = [row for row in rows if len(row) > 1]
        if 3 * len(split) <= len(rows):
            return 0, 0
        cells = [cell for row in split for cell in row]
        unread = sum(len(cell) + 1 for cell in cells if kind_of(cell) is Kind.TEXT)
        if not any(kind_of(cell) in VALUES for cell in cells):
            return 0, 0
        share = (1 - unread / sum(len(cell) + 1 for cell in cells)) * len(split) / len(rows)
        return round(share, 1) + 0.01, Counter(map(len, rows)).most_common(1)[0][1]

    merits = {delimiter: merit(delimiter) for delimiter in _DELIMITERS}
    best = max(_DELIMITERS[:-1], key=merits.__getitem__)
    # Spaces also occur inside the fields of other layouts, so they must do clearly better.
    if merits[" "][0] > merits[best][0] + (0.25 if merits[best][1] >= 0.9 * merits[" "][1] else 0.05):
        return " "
    return best if merits[best][0] else ","


def _rows(lines: Iterable[str], delimiter: str, source: str, first: int = 1) -> Iterator[Row]:
    # A quote in a comment opens no field.
    reader = _split((line.replace('"', "") if line[:2] == "# " else line for line in lines), delimiter)
    line = first
    try:
        for cells in reader:
            last = first - 1 + reader.line_num
            if last > line + 20 or last > line and cells[-1].endswith("\n"):
                raise csv.Error("a quote is never closed")
            yield Row(line, cells)
            line = last + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: {error}. Correct the line, or give --delimiter.") from None


def _ends_inside_a_number(path: Path, encoding: str, delimiter: str, layout: Layout) -> bool:
    """Tell whether a file ends, with no line end, in a number with fewer decimals than all above it."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 64))
        last = stream.read().decode(encoding, "replace").rpartition(delimiter)[2]
    fractions = [re.fullmatch(r" *-?\d+[.,](\d+)", cells[-1]) for cells in layout.sample[:-1]]
    lengths = {len(match[1]) if match else 0 for match in fractions}
    ending = re.fullmatch(r' *"?-?\d*(?:[.,](\d*))?', last)
    padded = any(match and match[1].endswith("0") for match in fractions)
    if not (ending and last and padded and len(fractions) >= 10):
        return False
    return min(lengths) == max(lengths) > len(ending[1] or "")
