"""The fast way through a long text file whose every line, down to any footer, is a whole row of data."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from netid.records.cells import MISSING_WORDS, STAMP, Kind
from netid.records.layout.shape import Layout
from netid.records.limits import check_size

_PIECE_BYTES = 2**21
_THREADS = 4
_IS_PLAIN = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|").fullmatch
_ISO = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?"
_IS_ISO = re.compile(_ISO).fullmatch
_IS_ISO_UTC = re.compile(rf"{_ISO}(Z|\+00:00)").fullmatch


class _Piece(NamedTuple):
    """Whole lines of a file: where their bytes are, and which rows of the table they hold."""

    offset: int
    size: int
    rows: slice


def read_regular(
    path: Path,
    source: str,
    encoding: str,
    delimiter: str,
    decimal: str,
    layout: Layout,
    first_line: int,
    stop: int,
) -> list[pd.Series] | None:
    """Return the columns from `first_line` up to byte `stop`, or None if they have to be read row by row.

    Arrow parses pieces of the file on a few threads. Plain numbers go straight into the rows of one matrix,
    which can become the record's frame without a copy.
    """
    pieces = _pieces(path, first_line, stop, len(layout.names), source)
    if not pieces or layout.key is None or "\n".encode(encoding)[-2:].count(0):
        return None
    types = {str(k): _type_of(k, layout, decimal) for k in range(len(layout.names))}
    numeric = [name for name, kind in types.items() if kind == pa.float64()]
    matrix = np.empty((len(numeric), pieces[-1].rows.stop))
    options = (
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=2**30, column_names=list(types), encoding=encoding
        ),
        pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=types, null_values=[*MISSING_WORDS, *map(str.upper, MISSING_WORDS)]
        ),
    )

    def parse(piece: _Piece) -> pa.Table:
        with pa.OSFile(str(path)) as file:
            file.seek(piece.offset)
            table = pyarrow.csv.read_csv(pa.BufferReader(file.read_buffer(piece.size)), *options)
        if len(table) != piece.rows.stop - piece.rows.start:
            raise pa.ArrowInvalid("a row is not one line")
        for row, name in zip(matrix, numeric, strict=True):
            row[piece.rows] = table[name].to_numpy()
        return table.select([name for name, kind in types.items() if kind != pa.float64()])

    try:
        with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as pool:
            others = pa.concat_tables(pool.map(parse, pieces))
    except (pa.ArrowInvalid, UnicodeError):
        return None
    numbers = dict(zip(numeric, matrix, strict=True))
    columns = [pd.Series(numbers[k], copy=False) if k in numbers else others[k].to_pandas() for k in types]
    return columns if _all_data(columns, layout.key, layout.kinds[layout.key], matrix) else None


def _pieces(path: Path, first_line: int, stop: int, width: int, source: str) -> list[_Piece]:
    """Cut the file at line ends, refusing it as soon as it has too many lines."""
    pieces, rows = [], 0
    with path.open("rb") as stream:
        if any(b"\r" in stream.readline().removesuffix(b"\r\n") for _ in range(first_line - 1)):
            return []
        while content := stream.read(min(max(_PIECE_BYTES, 2000 * width), max(0, stop - stream.tell()))):
            end = stream.readline(min(_PIECE_BYTES, stop - stream.tell()))
            size = len(content) + len(end)
            offset = stream.tell() - size
            if stream.tell() == stop:
                content, end = (content + end).rstrip(b"\r\n"), b""
                size = len(content)
            count = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n"))) + 1
            check_size(rows + count, width, source)
            if size:
                pieces.append(_Piece(offset, size, slice(rows, rows + count)))
                rows += count
    return pieces


def _type_of(k: int, layout: Layout, decimal: str) -> pa.DataType:
    sample = [cells[k] for cells in layout.sample if len(cells) > k]
    if layout.kinds[k] is Kind.STAMP and k == layout.key:
        if all(map(_IS_ISO, sample)):
            return pa.timestamp("us")
        if all(map(_IS_ISO_UTC, sample)) and len({cell[10:] for cell in sample}) > 1:
            return pa.timestamp("us", "UTC")
    plain = layout.kinds[k] is Kind.NUMBER and decimal == "." and all(map(_IS_PLAIN, sample))
    return pa.float64() if plain else pa.large_string()


def _all_data(columns: list[pd.Series], key: int, kind: Kind, matrix: np.ndarray) -> bool:
    """Tell whether no row is a comment, a footer or another that reading row by row would treat apart."""
    if any(column.str.contains('^#|^ +"|\n').any() for column in columns if column.dtype.kind not in "fM"):
        return False
    if columns[key].dtype.kind == "f":
        return not np.isnan(matrix[:, columns[key].isna()]).all(axis=0).any()
    pattern = STAMP if kind is Kind.STAMP else r"[\d.,+e-]+"
    return columns[key].dtype.kind == "M" or columns[key].str.fullmatch(f"(?i) *(?:{pattern})? *").all()
