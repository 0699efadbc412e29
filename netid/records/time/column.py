"""Find the column, or columns, that hold a table's time."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import TEXT, names_time, plain_name
from netid.records.table import Options, Table, is_off
from netid.records.time.dates import (
    ZONES,
    AmbiguousDates,
    as_typical_year,
    parse_clocks,
    parse_stamps,
    stamps_from_numbers,
    tidy,
    with_offsets,
)
from netid.records.time.parts import (
    carried_down,
    checked,
    from_day_and_hour,
    from_parts,
    name_parts,
    numbers_in,
    with_time_of_day,
)
from netid.wording import listing

_SURELY_TIME = re.compile(
    r"((unix|epoch|elapsed|sample|open|local|utc) ?)?"
    r"(date ?time|time ?stamp|time|date|datum|zeit|zeitstempel|fecha|jour|epoch|unix)"
    r"( ?(in )?(m?s|us|ns|m?secs?|(milli)?seconds|min|minutes|h|hrs?|hours|utc|start|end|step))?"
).fullmatch
_MAYBE_TIME = re.compile(
    r"t|ts|t (s|ms)|year|month|week|day|period|seconds?|secs?|minutes?|hours?|days|elapsed|millis"
    r"|yyyy ?mm(dd)?|x value"
).fullmatch
_UNITS = {
    "ns": "ns|nanosec(ond)?s?",
    "us": "[uµμ]s|microsec(ond)?s?",
    "ms": "ms|msecs?|millis(ec(ond)?s?)?",
    "s": "s|secs?|seconds?|sek",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?",
    "D": "d|days?",
}
_TOPS = {"second": (59,), "minute": (59,), "hour": (23, 24), "week": (52, 53), "month": (12,)}
_LABELS_ROWS = re.compile(r"\b(run|trial|experiment|replicate|rep|episode|batch|session|id|day)\b").search
_NAMES_MINUTES = re.compile(r"(?<![a-z:])(mm?:ss|min:sec)", re.IGNORECASE).search


class Times(NamedTuple):
    """Each row's time, as a stamp or a number of some `unit`, and the columns that gave it."""

    index: pd.Index
    used: list[int]
    unit: pd.Timedelta | None


def find_times(table: Table, options: Options, free: list[int]) -> Times | None:
    """Return the times of a table's rows, or None. They are sought in the columns at the `free` positions."""
    if is_off(options.time):
        return None
    name_parts(table)
    try:
        return _find_times(table, options, free)
    except AmbiguousDates:
        # Times of day that run on across midnight show which dates are consecutive.
        spreads = {}
        for dayfirst in (True, False):
            times = _find_times(replace(table, notes=[]), replace(options, dayfirst=dayfirst), free)
            gaps = pd.Series(times and times.index).drop_duplicates().sort_values().diff()
            spreads[dayfirst] = gaps.mean() / gaps.median() if gaps.count() else 1
        dayfirst = spreads[True] < spreads[False]
        if not 3 * spreads[dayfirst] < spreads[not dayfirst]:
            raise
        first = "day" if dayfirst else "month"
        table.notes.append(f"Read dates with the {first} first, so that the hours run on (--dayfirst).")
        return _find_times(table, replace(options, dayfirst=dayfirst), free)


def _find_times(table: Table, options: Options, free: list[int]) -> Times | None:
    named = table.positions(options.time, "--time")
    free = named or free
    looks = table.looks
    days = [k for k in free if looks[k] == "date"]
    clocks = [k for k in free if looks[k] == "clock"]
    numeric = [k for k in free if looks[k] == "number"]
    found: tuple[pd.Series, list[int]] | None
    if days:
        distinct = {k: table.columns[k].nunique() if len(days) > 1 else 1 for k in days}
        fine = [k for k in days if 2 * distinct[k] >= max(distinct.values())]
        first = max(fine, key=lambda k: (tidy(table.columns[k]) != "").sum()) if len(fine) > 1 else fine[0]
        stamps = _stamps(table, first, options)
        found = carried_down(table, stamps, first, clocks), [first]
    else:
        # A whole stamp, such as seconds since 1970, goes before columns of its parts.
        whole = [k for k in numeric if _SURELY_TIME(plain_name(table.names[k]))]
        whole = [k for k in whole if numbers_in(table, k).min() > 1e7]
        found = _from_numbers(table, whole, False, True)
        counted = any(numbers_in(table, k).is_unique for k in numeric if may_be_time(str(table.names[k])))
        found = found or from_parts(table, free, yearless=not counted)
        found = found or (None if counted else from_day_and_hour(table, numeric))
        found = found or _from_numbers(table, numeric, bool(named), bool(clocks))
    if found is None and clocks:
        found = _from_clock_alone(table, clocks[0])
    if found is None:
        _refuse_unread_time(table, free, bool(named))
        return None
    values, used = found
    if values.dtype.kind == "M":
        values = with_time_of_day(table, values, used, clocks, numeric)
        values = as_typical_year(_with_zone_column(table, values, used), table.notes)
        unit = None
    elif len(used) > 1 or used[0] in clocks:
        unit = pd.Timedelta(seconds=1)
    else:
        unit = _unit_of(table.names[used[0]])
    if len(used) > 1:
        table.notes.append(f"Took the time from {listing(map(table.label, used))} together (--time).")
    return Times(pd.Index(values).rename(table.names[used[0]] or None), used, unit)


def _unit_of(name: object) -> pd.Timedelta | None:
    """Return the unit that ends a heading such as "Time (sec)" or "t_ms"."""
    words = plain_name(re.sub(r"[(\[（]", " ", str(name)))
    units = (unit for unit, pattern in _UNITS.items() if re.search(f"(^| )({pattern})$", words))
    return next((pd.Timedelta(1, unit) for unit in units), None)


def may_be_time(name: str) -> bool:
    """Tell whether a frame's numeric column of this name has to be looked at as a possible time."""
    return bool(_SURELY_TIME(plain_name(name)) or _MAYBE_TIME(plain_name(name)))


def own_time_columns(table: Table) -> list[int]:
    """Return the date columns of a table laid out as date, value, date, value, if their dates differ."""
    if len(table.columns) < 4 or table.literal or table.looks[0] != "date":
        return []
    looks = table.looks
    dates = [k for k, look in enumerate(looks) if look == "date"]
    if len(dates) < 2 or any(looks[k + 1 : k + 2] != ["number"] for k in dates):
        return []
    first = set(table.columns[0].astype(TEXT))
    others = [set(table.columns[k].astype(TEXT)) for k in dates[1:]]
    # A second stamp of the same row, such as its end, is laid out alike but named otherwise.
    alike = (
        len({word for k in dates for word in re.findall("[a-z]+", plain_name(table.names[k]))[-1:]}) <= 1
        or len(dates) > 2
    )
    universal = {bool(re.search("utc|gmt", str(table.names[k]).lower())) for k in dates}
    return dates if alike and len(universal) == 1 and any(other != first for other in others) else []


def _stamps(table: Table, position: int, options: Options) -> pd.Series:
    column = table.columns[position]
    if column.dtype.kind == "M":
        return column
    where = f"{table.source}, column {table.label(position)!r}"
    form = re.search(r"(dd\Wmm|mm\Wdd)\Wyy", str(table.names[position]).lower())
    if form and options.dayfirst is None:
        with suppress(InputError):  # a spreadsheet may have rewritten the dates below such a heading
            return checked(table, position, parse_stamps(column, form[1].startswith("d"), where, []))
    return checked(table, position, parse_stamps(column, options.dayfirst, where, table.notes))


def _from_numbers(
    table: Table, numeric: list[int], named: bool, clocked: bool
) -> tuple[pd.Series, list[int]] | None:
    """Return times from a column of numbers whose name, form and order say that it is the time."""
    fallback = None
    for k in numeric:
        name = plain_name(table.names[k])
        sure = named or bool(_SURELY_TIME(name))
        maybe = bool(_MAYBE_TIME(name))
        if not (
            sure or maybe or not table.literal and (k == 0 or names_time(name) or name == "last changed")
        ):
            continue
        values = numbers_in(table, k)
        moves = np.diff(values.dropna())
        moves = moves[moves != 0]
        ordered = len(moves) > 0 and max((moves > 0).mean(), (moves < 0).mean()) >= 0.9
        if not (named or ordered or sure and _is_even(values) or name == "date" and not len(moves)):
            continue
        counts = name == "time" and _unit_of(table.names[k])
        stamps = stamps_from_numbers(values, "elapsed" if counts else name)
        if stamps and (sure or maybe or names_time(name) or not name or _is_even(stamps[0])):
            table.notes.append(f"Read {table.label(k)!r} as {stamps[1]} (--time).")
            return checked(table, k, stamps[0].reset_index(drop=True)), [k]
        if not named and _goes_round(table, name, values):
            continue
        if fallback is None and (sure or (maybe or not name and (values % 1).any()) and _is_even(values)):
            fallback = checked(table, k, values), [k]
    return None if clocked else fallback


def _goes_round(table: Table, name: str, values: pd.Series) -> bool:
    """Tell whether a column is the hour of the day or the like, with no runs that restart it."""
    labelled = "text" in table.looks or any(_LABELS_ROWS(plain_name(other)) for other in table.names)
    return values.max() in _TOPS.get(name, ()) and (values.diff() < 0).sum() > 1 and not labelled


def _is_even(values: pd.Series) -> bool:
    """Tell whether most of the distinct values are about equally far apart."""
    gaps = values.dropna().drop_duplicates().sort_values().diff().dropna()
    return len(gaps) > 1 and ((gaps / gaps.median() - 1).abs() <= 0.11).mean() >= 0.7


def _from_clock_alone(table: Table, position: int) -> tuple[pd.Series, list[int]]:
    column, title = table.columns[position], table.names[position]
    name = repr(title) if title else "The time"
    table.notes.append(f"{name} has no dates, so time is counted in seconds (--time).")
    if column.dtype.kind == "m":
        return column.dt.total_seconds(), [position]
    text, cycle = tidy(column), 86400
    two_fields = text.str.fullmatch(r"(\d\d?:\d\d)?").all()
    if text.str.fullmatch(r"(\d\d?:\d\d[.,]\d+)?").all() or two_fields and _NAMES_MINUTES(str(title)):
        text, cycle = text.str.replace(r"^(\d+):", r"0:0\1:", regex=True), 3600
        text = text.str.replace(r":0(\d\d):", r":\1:", regex=True)
    elif two_fields:
        table.notes.append(
            f"{name} was read as hours and minutes. If it is minutes and seconds, put mm:ss in its heading, "
            "or give --time none to take the rows as they come."
        )
    seconds = checked(table, position, parse_clocks(text, np.inf)).dt.total_seconds()
    moves = seconds.ffill().diff()
    return seconds + cycle * ((moves < -cycle / 2).cumsum() - (moves > cycle / 2).cumsum()), [position]


def _with_zone_column(table: Table, local: pd.Series, used: list[int]) -> pd.Series:
    """Apply a column of zone names such as EST and EDT, and extend `used` by it."""
    for k, name in enumerate(table.names):
        if re.search(r"\b(tz|zone|timezone)\b", plain_name(name)) and local.dt.tz is None:
            hours = tidy(table.columns[k]).map(ZONES).astype(float)
            if hours[local.notna()].notna().all():
                used.append(k)
                return with_offsets(local, hours)
    return local


def _years_fall(column: pd.Series) -> bool:
    """Tell whether text that cannot be read as dates shows, by its years, that the newest row comes first."""
    text = column.iloc[:: 1 + len(column) // 200].astype(TEXT)
    years = text.str.extract(r"(?:^|\D)((?:19|20)\d\d)(?:$|\D)")[0].astype(float)
    return years.is_monotonic_decreasing and years.nunique() > 1 and 2 * text.nunique() > len(text)


def _refuse_unread_time(table: Table, free: list[int], named: bool) -> None:
    """Refuse a table whose time column cannot be read: its rows may be in any order."""
    for k in free:
        if (
            named
            or table.looks[k] == "text"
            and _years_fall(table.columns[k])
            or table.looks[k] == "text"
            and _SURELY_TIME(plain_name(table.names[k]))
            and not table.literal
        ):
            text = tidy(table.columns[k])
            if named or text.str.contains(r"\d").any():
                row = int((text != "").argmax())
                raise InputError(
                    f"{table.place(row)}: {text[row][:60]!r} in column {table.label(k)!r} cannot be read "
                    "as a time. Write times like 2024-01-31 18:00, "
                    "or give --time none to take the rows as they come."
                )
