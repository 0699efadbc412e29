"""A path to a table, whatever the file's format and compression."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from netid.errors import InputError
from netid.records.delimited import read_delimited
from netid.records.frames import frame_table
from netid.records.limits import check_limit, check_size
from netid.records.table import Options, Table, listing

_COMPRESSED: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(str(path), "zstd"),
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException, OSError)


def read_table(path: Path, options: Options) -> Table:
    """Return the first table of a file. The format is told from its first bytes."""
    if not path.is_file():
        fault = "is a folder or a device, not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {fault}. Give the path of a CSV, .xlsx or Parquet file.")
    try:
        return _read(path, str(path), options, packed=True)
    except PermissionError:
        raise InputError(
            f"{path} cannot be opened. Close it elsewhere, or get permission to read it."
        ) from None
    except UnicodeError as error:
        raise InputError(f"{path} is not in this encoding ({error}). Check --encoding.") from None
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Copy or export it again.") from None


def _read(path: Path, source: str, options: Options, packed: bool) -> Table:
    with path.open("rb") as stream:
        magic = stream.read(8)
    if magic.startswith(b"PAR1") and not magic.isascii():
        return _read_parquet(path, source)
    if magic.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            check_limit("unpacked bytes", sum(member.file_size for member in archive.infolist()), source)
            if "xl/workbook.xml" in archive.namelist():
                from netid.records.workbook import read_workbook

                return read_workbook(path, source, options)
            if packed:
                return _read_unpacked(_only_member(archive, source), source, options)
    for start, opener in _COMPRESSED.items():
        if packed and magic.startswith(start):
            return _read_unpacked(opener(path), source, options)
    return read_delimited(path, source, options)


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


def _read_unpacked(stream: Any, source: str, options: Options) -> Table:
    with stream, TemporaryDirectory() as folder:
        path = Path(folder, "unpacked")
        with path.open("wb") as copy:
            while chunk := stream.read(2**22):
                check_limit("unpacked bytes", copy.tell() + len(chunk), source, "Unpack it first.")
                copy.write(chunk)
        return _read(path, source, options, packed=False)


def _read_parquet(path: Path, source: str) -> Table:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        shape = file.metadata
        check_size(shape.num_rows, shape.num_columns, source)
        unpacked = sum(shape.row_group(k).total_byte_size for k in range(shape.num_row_groups))
        check_limit("unpacked bytes", unpacked, source)
        frame = file.read().to_pandas()
    table = frame_table(frame, source, literal=False)
    table.names = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in table.names]
    return table
