"""What a cell, a column or a name looks like. The patterns suit both `re` and Arrow's engine."""

import re
from enum import Enum
from functools import lru_cache

import numpy as np
import pandas as pd

# Text held by Arrow, with NaN where it is missing. pandas 3 calls this type "str".
TEXT = "string[pyarrow_numpy]" if pd.__version__.startswith("2.2.") else pd.StringDtype("pyarrow", np.nan)

MISSING_WORDS = frozenset(
    [
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "n/e",
        "nan",
        "-nan",
        "nat",
        "<na>",
        "nd",
        "n.d.",
        "n/d",
        "null",
        "(null)",
        "none",
        "nil",
        "missing",
        "unavailable",
        "unknown",
        ".",
        "..",
        "...",
        "-",
        "--",
        "---",
        "–",
        "—",
        "?",
        "*",
        ":",
        "#n/a",
        "#na",
        "#value!",
        "#div/0!",
        "#ref!",
        "#num!",
        "#name?",
        "#null!",
        "\\n",
    ]
) | {"", "no data"}
SWITCH_WORDS = {
    word: float(state)
    for pair in ("off on", "false true", "no yes", "closed open", "falsch wahr", "faux vrai")
    for state, word in enumerate(pair.split())
}
INFINITY = r"[+-]?inf(?:inity)?"

CURRENCY = r"(?:[a-z]{0,2}[$€£¥₹₩₽₺¢]|usd|eur|gbp|chf|jpy|kr\.?|zł)"
UNIT = (
    r"(?:%(?: ?rh)?|[°º] ?[cfk]?|deg(?:rees?)? ?[cf]?|celsius|percent|pp[mb]|[hkm]?pa|m?bar|psi|[km]?wh?"
    r"|k?var?|[km]?v|m?a|k?hz|rpm|lux|lx|dba?m?|[ckm]?m|in|ft|mph|[km]?g|l|m[3³]|volts?|amps?|watts?|m?s|sec|min|h"
    r"|[a-zµμ]{1,4}[23²³]?/[a-z]{1,3}\^?[23²³]?)"
)
FLAG = r"[bcdefnpruz]{1,2}"  # as statistical offices mark a number: provisional, estimated, a break
BOUND = "[<>≤≥]=? ?"  # of a value beyond what can be measured
_DIGITS = r"(?:\d{1,3}(?:,\d\d)*(?:[.,'’ \xa0\u202f]\d{3})+(?:[.,]\d+)?|\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?"
_SUFFIX = rf"(?:\s?(?:{CURRENCY}|[%kmb]|°[cf]?)|\s{UNIT}| {FLAG})"
_NUMBER = rf"(?:{BOUND})?\(?[+−-]?(?:{CURRENCY}\s?)?[(+−-]?{_DIGITS}{_SUFFIX}?[)-]?"

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
_DAY = (
    r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}\.?|\d{4}[-/:]\d{1,2}|\d{1,2}[-/]\d{4}"
    r"|\d{4}年\d{1,2}月(?:\d{1,2}日)?"
    r"|\d{4}[- :]?[qmw]\d{1,2}|(?:q\d|\dq|h[12])[- /]?\d{4}|\d{4}[- ]?[hs][12]|\d{8}(?:[t _:]\d{4,6})?"
    rf"|(?:\d{{1,4}}(?:st|nd|rd|th)?[-/. ]*)?{MONTH}[-/, ]*\d{{1,4}}(?:st|nd|rd|th)?(?:[-/, ]+\d{{2,4}})?"
    rf"|\d{{4}}[- ]{MONTH}"
)
CLOCK = r"(?:\d+:\d\d?:\d\d?|\d{1,3}:\d\d?)(?:[.,:]\d+)?(?: ?[ap]\.?m\.?)?|\d{1,2} ?[ap]m"
_CLOCK = rf"{CLOCK}|\d{{1,2}}(?:[:.]\d\d){{1,2}}(?:[.,:]\d+)?(?: ?[ap]\.?m\.?)?"
_MOMENT = rf"(?:{WEEKDAY})?(?:{_DAY})(?:[t ,_:-]+(?:{_CLOCK}|\d\d))?|(?:{_CLOCK})(?: (?:{_DAY}))?"
_MOMENT += rf"|(?:\d\d?[-/.]\d\d?\.?|\d\d?[- ]{MONTH}) +(?:{CLOCK})"  # with no year
_ZONE = r"(?: ?\(?[a-z]{1,5}\)?)?(?: ?[+-]\d\d?(?::?\d\d)?)?(?: \([a-z /]+\))?"
_ZONE += r"(?:[ \[][a-z]+(?:/[a-z_]+){1,2}\]?)?"  # US/Eastern
UNTIL = "(?: [-–] | to )"  # between the ends of an interval
STAMP = rf"(?:{_MOMENT}){_ZONE}(?: \d{{4}})?(?:(?:{UNTIL}|/)(?:{_MOMENT}){_ZONE})?"

_ONE_DIGIT = str.maketrans("01456789\xa0\u202f", "22222222  ")  # 2 and 3 are also the powers in units
_IS_NUMBER = re.compile(f"{_NUMBER}|{INFINITY}", re.IGNORECASE).fullmatch
_IS_STAMP = re.compile(STAMP, re.IGNORECASE).fullmatch
_TIME_NAME = re.compile(
    r"(?:^|[^a-z])(?:t|ts|tid|utc|epoch|unix|period|year|month|quarter|week|day|seconds?|secs?|minutes?|hours?"
    r"|elapsed|millis|datum|fecha|heure|temps|hora)(?:$|[^a-z])|date|time|zeit"
).search


class Kind(Enum):
    """The look of a cell."""

    EMPTY = "empty, or a mark for a missing value"
    NUMBER = "a number or the state of a switch"
    STAMP = "a date or a time of day"
    TEXT = "anything else"


VALUES = (Kind.NUMBER, Kind.STAMP)


def kind_of(cell: str) -> Kind:
    """Return the look of a cell."""
    word = cell.strip().lower()
    if word in MISSING_WORDS:
        return Kind.EMPTY
    return Kind.TEXT if len(word) > 80 else _kind_of_shape(word.translate(_ONE_DIGIT))


@lru_cache(maxsize=4096)
def _kind_of_shape(word: str) -> Kind:
    if word in SWITCH_WORDS or _IS_NUMBER(word):
        return Kind.NUMBER
    return Kind.STAMP if _IS_STAMP(word) else Kind.TEXT


def look_of(column: pd.Series) -> str:
    """Return "date", "clock", "number", "text" or "empty", from a sample of the column."""
    if column.dtype.kind in "Mmfiubc":
        return {"M": "date", "m": "clock"}.get(column.dtype.kind, "number")
    if all(kind_of(str(column.iat[k])) is Kind.NUMBER for k in (0, len(column) // 2, -1)):
        return "number"
    cells = [" ".join(str(cell).split()) for cell in column.iloc[:: 1 + len(column) // 40].dropna().tolist()]
    cells = [cell for cell in cells if kind_of(cell) is not Kind.EMPTY]
    kinds = [kind_of(cell) for cell in cells]
    if not kinds:
        return "empty"
    if 2 * kinds.count(Kind.STAMP) <= len(kinds):
        return "number" if 2 * kinds.count(Kind.NUMBER) >= len(kinds) else "text"
    with_colons = [re.fullmatch(rf"({CLOCK})({UNTIL}({CLOCK}))?", c, re.IGNORECASE) for c in cells]
    if 2 * sum(map(bool, with_colons)) > len(cells):
        return "clock"
    dotted = [match for cell in cells if (match := re.fullmatch(r"\d\d?\.(\d\d)\.\d\d", cell))]
    return "clock" if any(not 1 <= int(match[1]) <= 12 for match in dotted) else "date"


def names_time(name: object) -> bool:
    """Tell whether a column's name speaks of time."""
    return bool(_TIME_NAME(str(name).lower()))


@lru_cache(maxsize=2**15, typed=True)
def plain_name(name: object) -> str:
    """Return a name in lower-case words, without its number in front or its unit in brackets."""
    text = re.sub(r"^\d+:|[(\[（].*", "", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)))
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
