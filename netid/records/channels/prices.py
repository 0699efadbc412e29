"""Reduce price bars (open, high, low, close, volume) to one channel for each instrument."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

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
_MOST_FIELDS = 16  # of one instrument
_FEWEST_BARS, _JUDGED_ROWS = 20, 1000
_MENTIONS_CLOSE = re.compile("clos|last|price|adjusted", re.IGNORECASE).search


def find_bars(frame: pd.DataFrame) -> dict[str, dict[Hashable, str]]:
    """Return, for each instrument that has bars, the field of each of its columns. A lone one is named "".

    Bars are told by their English headings, or else by their values. Any further column that bears an
    instrument's name, such as its number of trades, is a field of it.
    """
    texts = {label: " ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in frame}
    bars = _by_headings(texts)
    taken = {label for fields in bars.values() for label in fields}
    groups = _by_shared_name(texts)
    for (name, _), labels in sorted(groups.items(), key=lambda group: -len(group[0][0])):
        if name in bars and not set(labels).isdisjoint(bars[name]):
            bars[name] |= {label: "other" for label in labels if label not in taken}
            taken.update(labels)
    widest = sorted(groups.items(), key=lambda group: (-len(group[1]), -len(group[0][0])))
    known = -1
    while known < (known := len(bars)):  # "B" shows once "BRK B" is out of the way
        for (name, _), labels in widest:
            if len(labels) >= 4 and (fields := _by_values(frame, [k for k in labels if k not in taken])):
                bars[name] = fields
                taken.update(fields)
    if not bars and (fields := _by_values(frame, list(texts))):
        bars[""] = fields
    return bars


def _by_shared_name(texts: dict[Hashable, str]) -> dict[tuple[str, bool], list[Hashable]]:
    """Return the columns that start, or end, with the same words."""
    groups: dict[tuple[str, bool], list[Hashable]] = defaultdict(list)
    for label, text in texts.items():
        for cut in re.finditer(r"(?<=[^ ._:/|-])[ ._:/|-]+(?=[^ ._:/|-])", text):
            groups[text[: cut.start()], True].append(label)
            groups[text[cut.end() :], False].append(label)
    return groups


def _by_values(frame: pd.DataFrame, labels: list[Hashable]) -> dict[Hashable, str]:
    """Return the fields of some columns if four of them are the bars of one instrument, else nothing.

    A high and a low tightly bound two prices that keep crossing, of which one starts where the other ended.
    """
    if not 4 <= len(labels) <= _MOST_FIELDS:
        return {}
    values = frame.iloc[-_JUDGED_ROWS:][labels].to_numpy().T
    known = ~np.isnan(values)
    values = values[:, known[2 * known.sum(axis=1) >= known.sum(axis=1).max()].all(axis=0)]
    if values.shape[1] < _FEWEST_BARS:
        return {}
    at_least = (values[:, None] >= values).mean(axis=2)
    bounds = (at_least >= 0.98) & (at_least.T < 0.98)  # a feed has a few faulty bars
    found = []
    for start, end in permutations(np.flatnonzero(bounds.any(axis=0) & bounds.any(axis=1)), 2):
        opens, closes = pair = values[[start, end]]
        if max(at_least[start, end], at_least[end, start]) > 0.9 or pair.min() <= 0:
            continue
        highs, lows = values[bounds[:, [start, end]].all(axis=1)], values[bounds[[start, end]].all(axis=0)]
        margins = [np.abs(m).min(initial=np.inf) for m in (highs - pair.max(axis=0), lows - pair.min(axis=0))]
        gaps, reaches = np.abs(opens[1:] - closes[:-1]), np.abs(closes[1:] - opens[:-1])
        follows = np.sum(gaps < reaches) > 1.5 * np.sum(gaps > reaches)
        if follows and max(margins) < 0.2 * np.abs(closes - opens).mean():
            found.append((gaps.mean(), start, end))
    if len({start for _, start, _ in found}) != 1:
        return {}
    return dict.fromkeys(labels, "other") | {labels[min(found)[2]]: "close"}


def _by_headings(texts: dict[Hashable, str]) -> dict[str, dict[Hashable, str]]:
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
    bars = {name: fields for name, fields in find_bars(frame).items() if name}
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
