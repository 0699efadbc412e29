"""Reduce price bars (open, high, low, close, volume) to one channel for each instrument."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from netid.records.record import Record
from netid.wording import counted

_FIELDS = {
    "adjusted": r"adj(?:usted)?[ ._]*close|adjusted|close[ ._]*adj(?:usted)?",
    "other": r"adj(?:usted)?[ ._]*(?:open|high|low|volume)|dividends?|(?:stock[ _])?splits?"
    r"|capital[ _]gains|vwap|change %",
    "close": r"close/last|clos(?:e|ing)(?:[ ._]?price)?|px_last|last|price",
    "open": r"open(?:[ ._]?price)?|px_open",
    "high": r"high(?:[ ._]?price)?|px_high",
    "low": r"low(?:[ ._]?price)?|px_low",
    "volume": r"volume|vol\.?|px_volume",
}
_FIELD = "|".join(f"(?P<{field}>{pattern})" for field, pattern in _FIELDS.items())
_FORMS = [
    re.compile(pattern, re.IGNORECASE).fullmatch
    for pattern in (
        rf"<?(?:{_FIELD})>?(?:\*{{0,2}}[ ._:/|-]+(?P<name>.+))?",
        rf"(?P<name>.+?)[ ._:/|-]+(?:{_FIELD})",
    )
]
_MENTIONS_CLOSE = re.compile("clos|last|price|adjusted", re.IGNORECASE).search


def find_bars(labels: Iterable[Hashable]) -> dict[str, dict[Hashable, str]]:
    """Return, for each instrument that has bars, the field of each of its columns. A lone one is named ""."""
    texts = {label: " ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels}
    if not _MENTIONS_CLOSE(" ".join(texts.values())):
        return {}
    readings = []
    for form in _FORMS:
        found: dict[str, dict[Hashable, str]] = defaultdict(dict)
        for label, text in texts.items():
            if match := form(text):
                found[match["name"] or ""][label] = next(field for field in _FIELDS if match[field])
        readings.append({name: fields for name, fields in found.items() if _is_bar(set(fields.values()))})
    return max(readings, key=len)


def _is_bar(fields: set[str]) -> bool:
    """A valve's "open" and "close" are no bar, and neither is a "price" beside a "volume"."""
    return bool(fields & {"close", "adjusted"}) and (len(fields) >= 3 or fields == {"close", "adjusted"})


def closing_prices(record: Record) -> Record:
    """Return the record with one channel, named after it, for each of several instruments with bars."""
    frame = record.frame
    bars = {name: fields for name, fields in find_bars(frame.columns).items() if name}
    if len(bars) < 2:
        return record
    titles: dict[Hashable, Hashable] = {}
    kinds = set()
    for name, fields in bars.items():
        closes = [label for label, field in fields.items() if field in ("adjusted", "close")]
        label = min(
            closes,
            key=lambda c: (frame[c].isna().all(), fields[c] != "adjusted", "clos" not in str(c).lower()),
        )
        titles[label] = label if name in list(frame.columns) else name
        kinds.add("adjusted close" if fields[label] == "adjusted" else "close")
    of_bars = {label for fields in bars.values() for label in fields}
    kept = [k for k, label in enumerate(frame.columns) if label in titles or label not in of_bars]
    reduced = frame.iloc[:, kept].set_axis([titles.get(c, c) for c in frame.columns[kept]], axis=1)
    note = (
        f"Took one channel for each of {len(bars)} instruments, its {' or else '.join(sorted(kinds))}, and "
        f"left out {counted(frame.shape[1] - len(kept), 'other column')} of their price bars (--columns)."
    )
    return replace(record, frame=reduced, notes=(*record.notes, note))
