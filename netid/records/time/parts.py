"""Time that is spread over several columns: year, month and day, or a date and a time of day."""

import re
from itertools import product

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import TEXT, names_time, plain_name
from netid.records.numbers import parse_numbers
from netid.records.table import Table
from netid.records.time.dates import ZONES, in_some_year, parse_clocks, stamps_from_numbers, tidy

_DATE_PARTS = {
    "year": "year|yr|yy|yyyy|jahr",
    "month": "month|mo|mon|mm|monat",
    "quarter": "quarter|qtr",
    "day": "day|dy|dd|tag",
    "day_of_year": "doy|day of year",
}
_CLOCK_PARTS = {
    "hour": "hour( of day| ending)?|hr|hh|stunde|he",
    "minute": "minute|min|mn|mm",
    "second": "second|sec|ss",
}
_MONTHS = {
    name: k
    for k, name in enumerate(
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"], 1
    )
}
_RANGES = {
    "year": (1800, 2200), "month": (1, 12), "day": (1, 31), "doy": (1, 366), "date": (1800_0101, 2200_1231),
    "hour": (0, 24), "minute": (0, 60), "second": (0, 60), "hhmm": (0, 2400),
}  # fmt: skip
_ORDERS = (
    "year doy month day hour minute",
    "year month day hour minute second",
    "year doy hhmm",
    "date hhmm",
)
_LEADING = 7  # columns: a station's number, and six parts
_PERIODS_IN_A_DAY = (24, 48, 96, 144, 288)


def numbers_in(table: Table, position: int) -> pd.Series:
    """Return a column as finite numbers or NaN."""
    parsed = parse_numbers(table.columns[position], table.decimal, False).values
    return pd.Series(np.where(np.isinf(parsed), np.nan, parsed))


def checked(table: Table, position: int, parsed: pd.Series) -> pd.Series:
    """Return `parsed`, unless a cell of the column that holds something did not give a time."""
    unread = tidy(table.columns[position][parsed.isna()]) if parsed.hasnans else pd.Series([], dtype=TEXT)
    if len(unread := unread[unread != ""]):
        row = unread.index[0]
        raise InputError(
            f"{table.place(row)}: {str(table.columns[position][row])[:60]!r} in column "
            f"{table.label(position)!r} is not a time like the others. "
            "Correct it, or see --time and --dayfirst."
        )
    return parsed


def _parts(table: Table, free: list[int], known: dict[str, str]) -> dict[str, tuple[int, pd.Series]]:
    """Return the position and the whole numbers of each column that is named as one of the `known` parts."""
    parts: dict[str, tuple[int, pd.Series]] = {}
    for k in free:
        name = plain_name(table.names[k])
        if part := next(
            (p for p, words in known.items() if p not in parts and re.fullmatch(words, name)), None
        ):
            values = numbers_in(table, k)
            if values.isna().all():  # Jan, M01, Q1
                text = tidy(table.columns[k])
                numbered = pd.to_numeric(text.str.lstrip("mq"), errors="coerce")
                values = text.str[:3].map(_MONTHS).astype(float).fillna(numbered)
            if values.notna().any() and (values.dropna() % 1 == 0).all():
                parts[part] = k, values
    return parts


def name_parts(table: Table) -> None:
    """In a table with no header, name the leading columns if their values are the parts of a time."""
    if any(name != "" for name in table.names) or {"date", "clock"} & set(table.looks[:_LEADING]):
        return
    leading = [numbers_in(table, k) for k in range(min(_LEADING, len(table.names) - 1))]
    for start, order in product(range(2), _ORDERS):
        found: dict[str, pd.Series] = {}
        apart = False  # whether the parts so far tell the rows apart; a later one is then constant
        for part, values in zip(order.split(), leading[start:], strict=False):
            fits = values.between(*_RANGES[part]).all() and (values % 1 == 0).all()
            if not fits or apart and (values.nunique() > 1 or part != "minute"):
                break
            found[part] = values
            apart = pd.DataFrame(found).duplicated().mean() < 0.01
        if order == _ORDERS[0] and "doy" in found:  # it must agree with the month and the day
            dates = pd.DataFrame(found).reindex(columns=["year", "month", "day"])
            apart = apart and (pd.to_datetime(dates, errors="coerce").dt.day_of_year == found["doy"]).all()
        if apart and len(found) > 1 and (leading[start].diff() == 0).mean() >= 0.7:
            table.names[start : start + len(found)] = found
            return


def from_parts(table: Table, free: list[int], yearless: bool) -> tuple[pd.Series, list[int]] | None:
    """Return dates from columns such as year, month and day, and the positions of those.

    With `yearless`, a month and a day that are in order will do.
    """
    parts = {} if table.literal else _parts(table, free, _DATE_PARTS)
    if list(parts) == ["year"]:
        parts |= _numbered_periods(table, free)
    value = {part: values for part, (_, values) in parts.items()}
    if "year" in parts and len(parts) > 1:
        year = carried_down(table, value["year"], parts["year"][0], [k for k, _ in parts.values()][-1:])
    elif yearless and {"month", "day"} <= set(parts):
        assumed: list[str] = []
        year = in_some_year(value["month"], value["day"], assumed)
        order = (10_000 * year + 100 * value["month"] + value["day"]).dropna()
        if not (order.is_monotonic_increasing or order.is_monotonic_decreasing):
            return None
        table.notes += assumed
    else:
        return None
    if "day" in value and "month" not in value:
        value["day_of_year"] = value.pop("day")
    month = value.get("month", 3 * value["quarter"] - 2 if "quarter" in value else 1)
    fields = pd.DataFrame({"year": year, "month": month, "day": value.get("day", 1)})
    days = pd.to_datetime(fields.clip(0, 9999), errors="coerce")
    if "day_of_year" in value and "month" not in value:
        days += pd.to_timedelta(value["day_of_year"].clip(1, 366) - 1, unit="D")
    if "week" in value:
        weeks = year.astype("Int64").astype(TEXT) + " " + value["week"].astype("Int64").astype(TEXT)
        days = pd.to_datetime(weeks + " 1", format="%G %V %u", errors="coerce")
    if 2 * days.count() < year.count():
        return None
    for k, values in parts.values():  # to name the cell that is at fault
        checked(table, k, values)
    totals = (fields["month"] == 13) & ("day" not in value)  # M13 is the mean of a year
    checked(table, next(iter(parts.values()))[0], days.mask(totals, days.max()))
    return days, [k for k, _ in parts.values()]


def _numbered_periods(table: Table, free: list[int]) -> dict[str, tuple[int, pd.Series]]:
    """Return the part that completes a year: its weeks, or a column of periods such as M01 or Q01."""
    for k in free:
        if plain_name(table.names[k]) == "period":
            for part, letter in (("month", "m"), ("quarter", "q")):
                if tidy(table.columns[k]).str.fullmatch(rf"{letter}\d\d?").all():
                    return _parts(table, [k], {part: "period"})
    return _parts(table, free, {"week": "(iso )?week|wk|kw"})


def carried_down(table: Table, values: pd.Series, position: int, finer: list[int]) -> pd.Series:
    """Fill in a date or year that is written only where it changes, beside a `finer` part of the time."""
    if not finer or values.isna().mean() < 0.45 or pd.isna(values.iloc[0]) or not values.dropna().is_unique:
        return values
    if values.dtype.kind == "M" and (values.dropna() != values.dropna().dt.normalize()).any():
        return values
    checked(table, position, values)
    table.notes.append(f"Carried {table.label(position)!r} down into the empty cells below it (--time).")
    return values.ffill()


def from_day_and_hour(table: Table, numeric: list[int]) -> tuple[pd.Series, list[int]] | None:
    """Return seconds from a count of days and the hour of each, with any minutes."""
    parts = _parts(table, numeric, {"day": "day|doy|day of year", **_CLOCK_PARTS})
    if table.literal or not {"day", "hour"} <= set(parts) or not parts["day"][1].is_monotonic_increasing:
        return None
    lengths = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
    table.notes.append("The days have no dates, so time is counted in seconds (--time).")
    seconds = sum(values * lengths[part] for part, (_, values) in parts.items())
    return seconds, [k for k, _ in parts.values()]


def with_time_of_day(
    table: Table, days: pd.Series, used: list[int], clocks: list[int], numeric: list[int]
) -> pd.Series:
    """Add the time of day from other columns to bare dates that repeat, and extend `used` by them."""
    sample = days.iloc[:1000].dropna()
    if (sample != sample.dt.normalize()).any() or not days.dropna().duplicated().any():
        return days
    for k in clocks:
        if (column := table.columns[k]).nunique() > 1:
            used.append(k)
            return days + (
                column if column.dtype.kind == "m" else checked(table, k, parse_clocks(tidy(column), np.inf))
            )
    numeric = [k for k in numeric if k not in used]
    for k in numeric:
        if (clock := _numbered_clock(table, k, k == max(used) + 1)) is not None:
            used.append(k)
            return days + checked(table, k, clock)
    parts = _parts(table, numeric, _CLOCK_PARTS)
    for part, most in (("hour", 24), ("minute", 60), ("second", 60)):
        if part not in parts:
            break
        k, values = parts[part]
        used.append(k)
        if part == "minute" and values.max() == 60 and parts["hour"][1].min() > 0:
            days = days - pd.Timedelta(hours=1)  # minute 60 of the first hour is 01:00
        days = days + pd.to_timedelta(checked(table, k, values.where(values.between(0, most))), unit=part)
    return days


def _numbered_clock(table: Table, position: int, after_date: bool) -> pd.Series | None:
    """Return times of day written as 1830, 183000 or 18.30, or as the number of a period of the day.

    Next to the date, a column of any name will do if it steps evenly as such a clock, over some hours.
    """
    name = plain_name(table.names[position])
    if re.search(r"\b(period|interval|slot)\b", name):
        values = numbers_in(table, position)
        count = next((n for n in _PERIODS_IN_A_DAY if 0 <= values.nunique() - n <= n / 24), None)
        return (
            pd.to_timedelta((values - values.min()).clip(0, 999) * 86400 / count, unit="s") if count else None
        )
    named = (
        name in ZONES and name != "z" or re.fullmatch("time|hhmm(ss)?|h(ou)?r ?mi?n(ute)?|(uhr)?zeit", name)
    )
    if not (named or after_date):
        return None
    values = numbers_in(table, position)
    if not named:
        minutes = values // 100 * 60 + values % 100
        valid = values.between(0, 2400) & (values % 100 < 60) & (values % 1 == 0)
        steps = (minutes.diff() % 1440).value_counts(normalize=True).drop(0, errors="ignore")
        if not (valid.all() and (values // 100).nunique() > 2 and steps.max() >= 0.9):
            return None
    if (values.dropna() % 1).any():
        values = (values * 100).round()
    values *= 10_000 if values.max() <= 24 else 100 if values.max() <= 2400 else 1
    return parse_clocks(values.map(lambda v: f"{v // 10_000:.0f}:{v // 100 % 100:02.0f}:{v % 100:02.0f}"))


def restates_time(table: Table, position: int, times: pd.Index | None) -> bool:
    """Tell whether a column only says the time again: its year or hour, or the same moments as numbers."""
    name = table.names[position]
    if (
        not isinstance(times, pd.DatetimeIndex)
        or not (names_time(name) or plain_name(name) in ("", "fraction"))
        or table.columns[position].dtype.kind == "M"
    ):
        return False
    known = (values := numbers_in(table, position)).notna().to_numpy() & times.notna()
    values, times = values[known], times[known]
    if len(values) < 5:
        return False
    for part, words in (_DATE_PARTS | _CLOCK_PARTS).items():
        if re.fullmatch(words, plain_name(name)) and (values == getattr(times, part)).all():
            return True
    in_step = values.rank().to_numpy() == pd.Series(times).rank().to_numpy()
    named = re.search("date|stamp|unix|epoch|(^|[ _])time", str(name).lower())
    in_years = (values // 1 == times.year).all()  # 1871.04
    return bool(in_step.all() and (named or in_years or name == "" and stamps_from_numbers(values, "")))
