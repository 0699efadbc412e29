"""Columns of text to numbers: decimal marks, thousands marks, signs, units and switches."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netid.records.cells import BOUND, CURRENCY, FLAG, INFINITY, MISSING_WORDS, SWITCH_WORDS, TEXT, UNIT

_MARKS = pa.array(sorted(MISSING_WORDS), pa.large_string())
_MULTIPLES = {"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}
# With the decimal mark D and the other mark G: a whole number, and the forms that no other convention has.
_WHOLE = r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:G\d\d)*(?:G\d{3})+)(?:D\d*)?|D\d+)(?:e[+-]?\d+)?"
_TELLING = (
    r"[+-]?(?:\d*D(?:\d\d?|\d{4,})|(?:0|\d{4,})?D\d{3}|\d+(?:G\d{3})+D\d+|\d+(?:G\d{3}){2,})(?:e[+-]?\d+)?"
)
_DECORATION = rf"{CURRENCY}|[%()]"


@dataclass(frozen=True)
class Numbers:
    """A column's values, NaN for missing marks and for the words whose positions are in `words`."""

    values: np.ndarray
    words: np.ndarray
    switch: bool = False
    flagged: bool = False
    bounded: bool = False


def _with_mark(pattern: str, decimal: str) -> str:
    return pattern.replace("D", f"[{decimal}]").replace("G", "[,]" if decimal == "." else "[.]")


def decimal_mark(cells: Iterable[str], delimiter: str) -> tuple[str, bool]:
    """Return the decimal mark of a sample of cells, and whether a comma in them could be either mark."""
    bare = [re.sub(rf"{_DECORATION}|\s", "", cell.lower()) for cell in cells if "," in cell or "." in cell]
    points, commas = (sum(map(bool, map(re.compile(_with_mark(_TELLING, m)).fullmatch, bare))) for m in ".,")
    if points or commas:
        return ("," if commas > points else "."), False
    if any(re.fullmatch(r"[+-]?\d+,\d{3}", cell) for cell in bare):
        return ("." if delimiter == "," else ","), True
    return ".", False


def _plain_numbers(text: pd.Series, decimal: str = ".") -> np.ndarray | None:
    """Return the values of a column that holds only bare numbers and missing marks, else None."""
    cells = pc.utf8_trim_whitespace(pa.array(text))
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), _MARKS), None, cells)
    if decimal == ",":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    try:
        return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def parse_numbers(column: pd.Series, decimal: str, forced: bool, missing: Iterable[str] = ()) -> Numbers:
    """Read a column. Unless `decimal` is `forced`, the column's own cells can overrule it."""
    nothing = np.empty(0, int)
    if column.dtype.kind in "fiub":
        return Numbers(column.to_numpy(float, na_value=np.nan), nothing)
    text = column.astype(TEXT)
    if (plain := _plain_numbers(text, decimal)) is not None:
        return Numbers(plain, nothing)

    codes, distinct = pd.factorize(text.fillna(""))
    written = pd.Series(distinct).str.normalize("NFKC").str.strip()
    cells = written.str.replace(rf"^([+-]?[\d.,]*\d|:) {FLAG}$", r"\1", regex=True)
    flagged = bool((cells != written).any())
    cells = cells.str.lower()
    marks = cells.isin(MISSING_WORDS | {word.lower() for word in missing}).to_numpy()
    values = _parse_cells(cells.mask(marks, "").str.replace(f"^{BOUND}", "", regex=True), decimal, forced)
    bounded = bool(np.isfinite(values[cells.str.match(BOUND).to_numpy(bool)]).any())
    # Half the limit is the usual stand-in for an amount too small to measure.
    values = np.where(cells.str.match("[<≤]") & (values > 0), values / 2, values)
    states = cells.mask(marks, "").map(SWITCH_WORDS).to_numpy(float)
    switch = bool(np.isfinite(states).any() and np.isin(values[~np.isnan(values)], (0, 1)).all())
    if switch:
        values = np.fmax(values, states)
    words = np.flatnonzero((np.isnan(values) & ~marks)[codes])
    return Numbers(values[codes], words, switch, flagged, bounded)


def _parse_cells(cells: pd.Series, decimal: str, forced: bool) -> np.ndarray:
    cells = cells.str.replace("[−–]", "-", regex=True).str.replace(rf"^{CURRENCY} *", "", regex=True)
    cells = cells.str.replace(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", regex=True)
    cells = cells.str.replace(rf"^([+-]?) *{CURRENCY}? *(.*?) *(?:{CURRENCY}|%)?$", r"\1\2", regex=True)
    cells = cells.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)
    cells = cells.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)  # matches cannot overlap
    cells, scale = _without_suffix(cells)
    if not forced:
        points, commas = (cells.str.fullmatch(_with_mark(_TELLING, mark)).sum() for mark in ".,")
        decimal = decimal if points == commas else "." if points > commas else ","
    cells = cells.where(cells.str.fullmatch(f"(?:{_with_mark(_WHOLE, decimal)}|{INFINITY})"), "")
    values = _plain_numbers(cells.str.replace("," if decimal == "." else ".", "").str.replace(",", "."))
    assert values is not None
    return values * scale


def _without_suffix(cells: pd.Series) -> tuple[pd.Series, np.ndarray | float]:
    """Take off a unit that the column repeats, or multiples such as the M of 1.2M."""
    pattern = r"^([+-]?[\d.,]*\d) ?([^\d .,].*)$"
    marked = cells.str.fullmatch(pattern) & ~cells.str.fullmatch(r"[+-]?[\d.,]+e[+-]?\d+")
    if not marked.any():
        return cells, 1.0
    suffix = cells.str.replace(pattern, r"\2", regex=True).where(marked, "")
    bare = cells.str.replace(pattern, r"\1", regex=True)
    found = suffix[marked].value_counts()
    if set(found.index) <= set(_MULTIPLES) and not cells[marked].str.contains(" ").any():
        return bare.where(marked, cells), suffix.map(_MULTIPLES).fillna(1.0).to_numpy(float)
    if 2 * found.iloc[0] > cells.str.contains(r"\d").sum() and re.fullmatch(f"{UNIT}|[cfk]", found.index[0]):
        return bare.where(suffix == found.index[0], cells), 1.0
    return cells, 1.0
