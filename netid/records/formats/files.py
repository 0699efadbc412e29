"""A path to a table, whatever the file's format and compression."""

import bz2
import gzip
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa

from netid.errors import InputError
from netid.records.cells import TEXT
from netid.records.formats.delimited import read_delimited, text_cells
from netid.records.formats.frames import frame_table
from netid.records.formats.nested import json_frame
from netid.records.limits import check_limit, check_size
from netid.records.table import Options, Table
from netid.wording import listing

_COMPRESSED: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(str(path), "zstd"),
}
_IS_TABLE = re.compile(
    r"(?!readme|licen[cs]e).*\.(csv|tsv|txt|dat|epw|xls[xmb]?|ods|parquet|pq|(nd)?jsonl?|zip)(\.(gz|bz2|xz|zst))?",
    re.IGNORECASE,
).fullmatch
_STARTS_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{])').match
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException, OSError)


def tables_in(path: Path) -> list[Path]:
    """Return the files that a path stands for: itself, or those in and below a folder."""
    if not path.is_dir():
        return [path]
    inner = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
    inner = [file for file in inner if not any(part.startswith((".", "_", "~$")) for part in file.parts)]
    if inner and all(file.suffix == ".parquet" and re.search(r"=|^part\b", str(file)) for file in inner):
        return [path]  # the partitions of one table
    if not (files := [path / file for file in inner if _IS_TABLE(file.name)]):
        raise InputError(f"{path} is a folder with no CSV, workbook, JSON or Parquet file. Name the files.")
    return files


def read_table(path: Path, options: Options) -> Table:
    """Return the first table of a file."""
    source = "standard input" if str(path) == "-" else str(path)
    with _opened(path) as (form, plain):
        if form in _FRAMES:
            frame = _FRAMES[form](plain, source)
            keys, frame.attrs = frame.attrs.get("partition keys", frozenset()), {}
            table = frame_table(frame, source, literal=False)
            table.keys = keys
            table.names = [
                " ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in table.names
            ]
            return table
        if form == "workbook":
            from netid.records.formats.workbook import read_workbook

            return read_workbook(plain, source, options)
        return read_delimited(plain, source, options)


def read_cells(path: str | os.PathLike[str]) -> tuple[list[list[str]], str]:
    """Return a small table that is not a series, such as a list of sensors, and its decimal mark.

    The rows are text and equally long. Empty ones, and titles and comments above the table, are left out.
    """
    source, decimal = os.fspath(path), "."
    with _opened(Path(path).expanduser()) as (form, plain):
        if form in _FRAMES:
            frame = _FRAMES[form](plain, source)
            frame = frame.reset_index(drop=isinstance(frame.index, pd.RangeIndex), allow_duplicates=True)
            rows = [list(map(str, frame.columns)), *frame.astype(TEXT).fillna("").to_numpy().tolist()]
        elif form == "workbook":
            from netid.records.formats.workbook import sheet_cells

            rows = sheet_cells(plain, source)
        else:
            rows, decimal = text_cells(plain, source)
    widths = [max((k for k, cell in enumerate(row, 1) if cell.strip()), default=0) for row in rows]
    if not (width := max(widths, default=0)):
        raise InputError(f"{source} is empty. Export it again.")
    start = next((k for k, row in enumerate(rows) if widths[k] > 1 and not row[0].startswith("# ")), 0)
    filled = compress(rows[start:], widths[start:])
    return [(row + [""] * width)[: max(widths[start:])] for row in filled], decimal


@contextmanager
def _opened(path: Path) -> Iterator[tuple[str, Path]]:
    """Give a file's format and its unpacked path, and turn faults in reading it into InputError."""
    try:
        with ExitStack() as stack:
            if str(path) == "-" or path.is_fifo():
                stream = nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb")
                yield _format(_copied(stream, str(path), stack), str(path), stack)
            elif path.is_dir():
                yield "parquet", path
            elif path.is_file():
                yield _format(path, str(path), stack)
            else:
                fault = "is a device, not a file" if path.exists() else "does not exist"
                raise InputError(f"{path} {fault}. Give the path of a CSV, workbook, JSON or Parquet file.")
    except PermissionError:
        raise InputError(
            f"{path} cannot be opened. Close it elsewhere, or get permission to read it."
        ) from None
    except UnicodeError as error:
        raise InputError(f"{path} is not in this encoding ({error}). Check --encoding.") from None
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Copy or export it again.") from None


def _format(path: Path, source: str, stack: ExitStack, packed: bool = True) -> tuple[str, Path]:
    """Tell the format from the first bytes. An unpacked copy lasts as long as `stack`."""
    with path.open("rb") as stream:
        magic = stream.read(256)
    if magic.startswith(b"PAR1\x15"):  # the fifth byte opens a page, and starts no column name
        return "parquet", path
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook", path
    if _STARTS_JSON(magic):
        return "json", path
    if magic.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            check_limit("unpacked bytes", sum(member.file_size for member in archive.infolist()), source)
            if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
                return "workbook", path
            if "header.npy" in archive.namelist():
                raise InputError(f"{source} is a model, not data. Use `netid export`, or netid.load.")
            if packed:
                return _format(_copied(_only_member(archive, source), source, stack), source, stack, False)
    for start, opener in _COMPRESSED.items():
        if packed and magic.startswith(start):
            return _format(_copied(opener(path), source, stack), source, stack, False)
    return "text", path


def _only_member(archive: zipfile.ZipFile, source: str) -> Any:
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith(("__MACOSX", "."))]
    if len(names) != 1:
        raise InputError(
            f"{source} holds {len(names)} files ({listing(names)}). Unpack it and name the tables."
        )
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # a password, or an unknown method
        raise InputError(f"{source} cannot be unpacked ({error}). Unpack it first.") from None


def _copied(opened: Any, source: str, stack: ExitStack) -> Path:
    """Return a file with the bytes of a stream, which can be read only once."""
    path = Path(stack.enter_context(TemporaryDirectory()), "unpacked")
    with opened as stream, path.open("wb") as copy:
        while chunk := stream.read(2**22):
            check_limit("unpacked bytes", copy.tell() + len(chunk), source, "Save it as a plain file first.")
            copy.write(chunk)
    return path


def _parquet_frame(path: Path, source: str) -> pd.DataFrame:
    """Return the table of a file, or of a folder of partitions, whose names such as site=a give columns."""
    import pyarrow.dataset

    dataset = pyarrow.dataset.dataset(path, partitioning="hive")
    files = list(dataset.get_fragments())
    if len(files) > 1:  # the first would otherwise decide which columns there are
        schemas = [dataset.schema, *(file.physical_schema for file in files)]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        dataset = pyarrow.dataset.dataset(path, schema, partitioning="hive")
    groups = [group for file in files for group in file.row_groups]
    check_size(sum(group.num_rows for group in groups), len(dataset.schema), source)
    check_limit("unpacked bytes", sum(group.total_byte_size for group in groups), source)
    frame = dataset.to_table().to_pandas()
    keys = (pyarrow.dataset.get_partition_keys(file.partition_expression) for file in files)
    frame.attrs = {"partition keys": frozenset().union(*keys)}
    return frame


_FRAMES = {"parquet": _parquet_frame, "json": json_frame}
