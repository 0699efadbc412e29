"""Find the column, or columns, that hold a table's time."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import Kind, kind_of, names_time, plain_name
from netid.records.dates import ZONES, parse_clocks, parse_stamps, stamps_from_numbers, tidy, with_offsets
from netid.records.numbers import parse_numbers
from netid.records.table import Options, Table, is_off, listing

_PARTS = {
    "year": "year|yr|yy|yyyy|jahr",
    "month": "month|mo|mon|mm|monat",
    "quarter": "quarter|qtr",
    "day": "day|dy|dd|tag",
    "yearday": "doy|day of year",
    "hour": "hour|hr|hh|stunde|hour ending|he",
    "minute": "minute|min|mn|mm",
    "second": "second|sec|ss",
}
_SURELY_TIME = re.compile(
    r"((unix|epoch|elapsed|sample|open|local|utc) ?)?(date ?time|time ?stamp|time|date|datum|zeit|epoch|unix)"
    r"( ?(s|ms|us|ns|sec|seconds|min|h|utc|start|end|step))?"
).fullmatch
_MAYBE_TIME = re.compile(
    r"t|ts|t (s|ms)|year|month|week|day|period|seconds?|secs?|minutes?|hours?|days|elapsed|millis|yyyymm(dd)?"
).fullmatch


class Times(NamedTuple):
    """Each row's time, as a stamp or a number, and the positions of the columns that it came from."""

    index: pd.Index
    used: list[int]


def find_times(table: Table, options: Options, free: list[int]) -> Times | None:
    """Return the times of a table's rows, or None. They are sought in the columns at the `free` positions."""
    if is_off(options.time):
        return None
    named = [table.position(name, "--time") for name in options.time]
    free = named or free
    looks = {k: _look(table.columns[k]) for k in free}
    days = [k for k in free if looks[k] == "date"]
    clocks = [k for k in free if looks[k] == "clock"]
    numeric = [k for k in free if looks[k] == "number"]
    if days:
        distinct = {k: table.columns[k].nunique() if len(days) > 1 else 1 for k in days}
        first = next(k for k in days if 2 * distinct[k] >= max(distinct.values()))
        found = _stamps(table, first, options), [first]
    else:
        found = _from_parts(table, numeric) or _from_numbers(table, numeric, bool(named), bool(clocks))
    if found is None and clocks:
        found = _from_clock_alone(table, clocks[0])
    if found is None:
        _refuse_unread_time(table, free, looks, bool(named))
        return None
    values, used = found
    if values.dtype.kind == "M":
        values = _with_time_of_day(table, values, used, clocks, numeric)
        values = _with_zone_column(table, values, used)
    if len(used) > 1:
        table.notes.append(f"Took the time from {listing(map(table.label, used))} together (--time).")
    return Times(pd.Index(values).rename(table.names[used[0]] or None), used)


def _look(column: pd.Series) -> str:
    """Return "date", "clock", "number" or "text", from a sample of the column."""
    if column.dtype.kind in "Mfium":
        return {"M": "date", "m": "clock"}.get(column.dtype.kind, "number")
    cells = [str(cell).strip() for cell in column.iloc[:: 1 + len(column) // 20].dropna().tolist()]
    cells = [cell for cell in cells if kind_of(cell) is not Kind.EMPTY]
    kinds = [kind_of(cell) for cell in cells]
    if 2 * kinds.count(Kind.STAMP) <= len(kinds):
        return "number" if 2 * kinds.count(Kind.NUMBER) > len(kinds) else "text"
    with_colons = [re.fullmatch(r"\d\d?(:[\d:.,]+ ?([ap]\.?m\.?)?| ?[ap]m)", c, re.IGNORECASE) for c in cells]
    if 2 * sum(map(bool, with_colons)) > len(cells):
        return "clock"
    dotted = [match for cell in cells if (match := re.fullmatch(r"\d\d?\.(\d\d)\.\d\d", cell))]
    return "clock" if any(not 1 <= int(match[1]) <= 12 for match in dotted) else "date"


def _numbers(table: Table, position: int) -> pd.Series:
    parsed = parse_numbers(table.columns[position], table.decimal, False).values
    return pd.Series(np.where(np.isinf(parsed), np.nan, parsed))


def _checked(table: Table, position: int, parsed: pd.Series) -> pd.Series:
    """Return `parsed`, unless a cell of the column that holds something did not give a time."""
    unread = tidy(table.columns[position][parsed.isna()]) if parsed.hasnans else pd.Series([], dtype="str")
    if len(unread := unread[unread != ""]):
        row = unread.index[0]
        raise InputError(
            f"{table.place(row)}: {str(table.columns[position][row])[:60]!r} in column "
            f"{table.label(position)!r} is not a time like the others. Correct it, or see --time and --dayfirst."
        )
    return parsed


def _stamps(table: Table, position: int, options: Options) -> pd.Series:
    column = table.columns[position]
    if column.dtype.kind == "M":
        return column
    where = f"{table.source}, column {table.label(position)!r}"
    return _checked(table, position, parse_stamps(column, options.dayfirst, where, table.notes))


def _parts(table: Table, numeric: list[int]) -> dict[str, int]:
    parts: dict[str, int] = {}
    for k in numeric:
        name = plain_name(table.names[k])
        part = next((p for p, words in _PARTS.items() if p not in parts and re.fullmatch(words, name)), None)
        if part and (_numbers(table, k).dropna() % 1 == 0).all():
            parts[part] = k
    return parts


def _from_parts(table: Table, numeric: list[int]) -> tuple[pd.Series, list[int]] | None:
    """Return dates from columns such as year, month and day."""
    parts = _parts(table, numeric)
    parts = {part: k for part, k in parts.items() if part not in ("hour", "minute", "second")}
    if "year" not in parts or len(parts) == 1 or table.literal:
        return None
    value = {part: _numbers(table, k) for part, k in parts.items()}
    month = value.get("month", 3 * value["quarter"] - 2 if "quarter" in value else 1)
    fields = pd.DataFrame({"year": value["year"], "month": month, "day": value.get("day", 1)})
    days = pd.to_datetime(fields.clip(0, 9999), errors="coerce")
    if "yearday" in value and "month" not in value:
        days += pd.to_timedelta(value["yearday"].clip(1, 366) - 1, unit="D")
    if 2 * days.count() < value["year"].count():
        return None
    return _checked(table, parts["year"], days), list(parts.values())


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
        values = _numbers(table, k)
        moves = np.diff(values.dropna())
        moves = moves[moves != 0]
        ordered = len(moves) > 0 and max((moves > 0).mean(), (moves < 0).mean()) >= 0.9
        if not (named or ordered or sure and _is_even(values)):
            continue
        stamps = stamps_from_numbers(values, name)
        if stamps and (sure or maybe or names_time(name) or not name or _is_even(stamps[0])):
            table.notes.append(f"Read {table.label(k)!r} as {stamps[1]} (--time).")
            return _checked(table, k, stamps[0].reset_index(drop=True)), [k]
        if fallback is None and (sure or (maybe or not name and (values % 1).any()) and _is_even(values)):
            fallback = _checked(table, k, values), [k]
    return None if clocked else fallback


def _is_even(values: pd.Series) -> bool:
    """Tell whether most of the distinct values are about equally far apart."""
    gaps = values.dropna().drop_duplicates().sort_values().diff().dropna()
    return len(gaps) > 1 and ((gaps / gaps.median() - 1).abs() <= 0.11).mean() >= 0.7


def _clocks(table: Table, position: int) -> pd.Series:
    column = table.columns[position]
    return column if column.dtype.kind == "m" else _checked(table, position, parse_clocks(tidy(column)))


def _from_clock_alone(table: Table, position: int) -> tuple[pd.Series, list[int]]:
    seconds = _clocks(table, position).dt.total_seconds()
    if table.columns[position].dtype.kind != "m":
        moves = seconds.ffill().diff()
        seconds += 86400 * ((moves < -43200).cumsum() - (moves > 43200).cumsum())
    table.notes.append(f"{table.label(position)!r} has no dates, so time is counted in seconds (--time).")
    return seconds, [position]


def _with_time_of_day(
    table: Table, days: pd.Series, used: list[int], clocks: list[int], numeric: list[int]
) -> pd.Series:
    """Add the time of day from other columns to bare dates, and extend `used` by them."""
    sample = days.iloc[:1000].dropna()
    if (sample != sample.dt.normalize()).any():
        return days
    repeated = days.dropna().duplicated().any()
    clocks = [k for k in clocks if repeated and table.columns[k].nunique() > 1]
    if clocks:
        used.append(clocks[0])
        return days + _clocks(table, clocks[0])
    if not repeated:
        return days
    numeric = [k for k in numeric if k not in used]
    for k in numeric:
        if plain_name(table.names[k]) in ("time", "hhmm", "hhmmss", "zeit", "uhrzeit"):
            value = _numbers(table, k)
            if (value % 1).any():  # 18.30
                value = (value * 100).round()
            value *= 10_000 if value.max() <= 24 else 100 if value.max() <= 2400 else 1
            text = value.clip(0, 1e6).map(
                lambda v: f"{v // 10_000:.0f}:{v // 100 % 100:02.0f}:{v % 100:02.0f}"
            )
            used.append(k)
            return days + _checked(table, k, parse_clocks(text))
    parts = _parts(table, [k for k in numeric if plain_name(table.names[k]) != "mm"])
    parts.update(("minute", k) for k in numeric if table.names[k] == "mm")
    for part, unit, most in (("hour", "h", 24), ("minute", "min", 59), ("second", "s", 60)):
        if part not in parts:
            break
        used.append(parts[part])
        value = _numbers(table, parts[part])
        days = days + pd.to_timedelta(
            _checked(table, parts[part], value.where(value.between(0, most))), unit=unit
        )
    return days


def _with_zone_column(table: Table, local: pd.Series, used: list[int]) -> pd.Series:
    """Apply a column of zone names such as EST and EDT, and extend `used` by it."""
    for k, name in enumerate(table.names):
        if local.dt.tz is None and re.search(r"\b(tz|zone|timezone)\b", plain_name(name)):
            hours = tidy(table.columns[k]).map(ZONES).astype(float)
            if hours[local.notna()].notna().all():
                used.append(k)
                return with_offsets(local, hours)
    return local


def _refuse_unread_time(table: Table, free: list[int], looks: dict[int, str], named: bool) -> None:
    """Refuse a table whose time column cannot be read: its rows may be in any order."""
    for k in free:
        if named or looks[k] == "text" and _SURELY_TIME(plain_name(table.names[k])) and not table.literal:
            text = tidy(table.columns[k])
            if named or text.str.contains(r"\d").any():
                row = int((text != "").argmax())
                raise InputError(
                    f"{table.place(row)}: {text[row][:60]!r} in column {table.label(k)!r} cannot be read as a "
                    "time. Write times like 2024-01-31 18:00, or give --time none to take the rows as they come."
                )
