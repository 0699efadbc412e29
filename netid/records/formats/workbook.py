"""A sheet of an Excel or OpenDocument workbook to a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from itertools import chain
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from netid.errors import InputError
from netid.records.layout.across import read_across
from netid.records.layout.body import collect, take_head
from netid.records.layout.shape import Row, find_layout
from netid.records.table import Options, Table
from netid.wording import did_you_mean, listing

_ROWS_OF_A_TABLE = 10  # a sheet with fewer is taken only if no other has more


def read_workbook(path: Path, source: str, options: Options) -> Table:
    """Return the first table of the chosen sheet, or of the first visible sheet that holds one."""
    with _opened(path, source) as (book, visible):
        titles = book.sheet_names
        if options.sheet is not None and options.sheet not in titles:
            hint = did_you_mean(options.sheet, titles)
            raise InputError(f"--sheet: {source} has no sheet {options.sheet!r}. {hint}")
        tables: dict[str, Table] = {}
        faults = []
        for title in visible if options.sheet is None else [options.sheet]:
            where = f"{source}, sheet {title!r}" if len(titles) > 1 else source
            rows = _rows(book, title)
            head = take_head(rows, options.header) or [Row(1, [""])]
            if across := read_across(head, rows, where, options):
                tables[title] = across
                break
            try:
                layout = find_layout(head, where, options.header)
            except InputError as fault:
                faults.append(fault)
                continue
            columns, lines, notes = collect(chain(head[layout.start :], rows), layout, where)
            tables[title] = Table(where, list(layout.names), columns, lines, notes=layout.notes + notes)
            if len(lines) >= _ROWS_OF_A_TABLE:
                break
    if not tables:
        raise faults[0]
    title = max(tables, key=lambda name: len(tables[name].columns[0]))
    if len(titles) > 1 and options.sheet is None:
        others = listing(name for name in titles if name != title)
        tables[title].notes.insert(0, f"Read sheet {title!r} and not {others} (--sheet).")
    return tables[title]


def sheet_cells(path: Path, source: str) -> list[list[str]]:
    """Return the rows of the first visible sheet as text."""
    with _opened(path, source) as (book, visible):
        return [row.cells for row in _rows(book, visible[0])]


@contextmanager
def _opened(path: Path, source: str) -> Iterator[tuple[CalamineWorkbook, list[str]]]:
    """Give a workbook and the titles of its visible sheets of cells."""
    try:
        # Given a path, the library would go by its extension.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            wanted = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
            if not (visible := [s.name for s in book.sheets_metadata if (s.typ, s.visible) == wanted]):
                raise InputError(f"{source} has no sheet of cells. Copy or export it again.")
            yield book, visible
    except BaseException as error:
        # On some damage the library's Rust code panics, with an exception that cannot be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"{source} is a damaged workbook, or a locked or huge one ({error}). Export its table again."
        ) from None


def _rows(book: CalamineWorkbook, title: str) -> Iterator[Row]:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    clocks: set[int] = set()
    for line, values in enumerate(sheet.iter_rows() if sheet.start else (), 1):
        clocks.update(k for k, value in enumerate(values) if isinstance(value, time))
        yield Row(line, [_text(value, k in clocks) for k, value in enumerate(values)])


def _text(value: object, in_clock: bool) -> str:
    """Write a cell. In a column of times of day, 24:00 and later are stored as the first days of 1900."""
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        if not in_clock or moment.year > 1900:
            return moment.isoformat(" ", "milliseconds")
        value = moment - datetime(1899, 12, 31 if moment.month < 3 else 30)  # Excel has a 29 February 1900
    if isinstance(value, timedelta):
        hours, rest = divmod(value, timedelta(hours=1))
        return f"{hours}:{(datetime.min + rest).time().isoformat()[3:]}"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
