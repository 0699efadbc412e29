"""What one cell of text looks like. The patterns suit both `re` and Arrow's engine."""

import re
from enum import Enum
from functools import lru_cache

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
    r"(?:%(?: ?rh)?|[°º] ?[cfk]?|deg(?:rees?)? ?[cf]?|celsius|percent|pp[mb]|[hkm]?pa|m?bar|psi|[km]?wh?|k?var?"
    r"|[km]?v|m?a|k?hz|rpm|lux|lx|dba?m?|[ckm]?m|in|ft|mph|[km]?g|l|m[3³]|volts?|amps?|watts?|m?s|sec|min|h"
    r"|[a-zµμ]{1,4}[23²³]?/[a-z]{1,3}\^?[23²³]?)"
)
_DIGITS = r"(?:\d{1,3}(?:,\d\d)*(?:[.,'’ \xa0\u202f]\d{3})+(?:[.,]\d+)?|\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?"
_NUMBER = rf"\(?[+−-]?(?:{CURRENCY}\s?)?[(+−-]?{_DIGITS}(?:\s?(?:{CURRENCY}|[%kmb]|°[cf]?)|\s{UNIT})?[)-]?"

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
_DAY = (
    r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}\.?|\d{4}[-/:]\d{1,2}|\d{1,2}[-/]\d{4}|\d{4}年\d{1,2}月(?:\d{1,2}日)?"
    r"|\d{4}[- :]?[qmw]\d{1,2}|q\d[- /]?\d{4}|\d{8}(?:[t _:]\d{4,6})?"
    rf"|(?:\d{{1,4}}(?:st|nd|rd|th)?[-/. ]*)?{MONTH}[-/, ]*\d{{1,4}}(?:st|nd|rd|th)?(?:[-/, ]+\d{{2,4}})?"
    rf"|\d{{4}}[- ]{MONTH}"
)
_CLOCK = r"\d{1,2}(?:[:.]\d\d){1,2}(?:[.,:]\d+)?(?: ?[ap]\.?m\.?)?|\d{1,2} ?[ap]m"
_MOMENT = rf"(?:{WEEKDAY})?(?:{_DAY})(?:[t ,_:-]+(?:{_CLOCK}|\d\d))?|(?:{_CLOCK})(?: (?:{_DAY}))?"
_ZONE = r"(?: ?\(?[a-z]{1,5}\)?)?(?: ?[+-]\d\d(?::?\d\d)?)?(?: \([a-z ]+\))?"
STAMP = rf"(?:{_MOMENT}){_ZONE}(?: \d{{4}})?(?: - (?:{_MOMENT}){_ZONE})?"

_ONE_DIGIT = str.maketrans("01456789", "22222222")  # 2 and 3 are also the powers in units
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


def names_time(name: object) -> bool:
    """Tell whether a column's name speaks of time."""
    return bool(_TIME_NAME(str(name).lower()))


def plain_name(name: object) -> str:
    """Return a name in lower-case words, without its number in front or its unit in brackets."""
    text = re.sub(r"^\d+:|[(\[].*", "", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)))
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
