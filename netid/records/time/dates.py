"""Columns of text or numbers to time stamps."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netid.errors import InputError
from netid.records.cells import CLOCK, MISSING_WORDS, TEXT, UNTIL, WEEKDAY

# Hours east of UTC. IST has too many meanings to be here; CST and BST are Chicago's and London's.
ZONES = {
    "z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2,
    "eet": 2, "eest": 3, "msk": 3, "sgt": 8, "hkt": 8, "awst": 8, "jst": 9, "kst": 9, "acst": 9.5,
    "acdt": 10.5, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "ast": -4, "adt": -3, "est": -5,
    "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8,
    "hst": -10,
}  # fmt: skip

_YEAR_FIRST = ["%Y %m %d", "%Y%m%d", "%Y %m", "%m %Y", "%G w%V %u"]
_NAMED_MONTH = ["%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%b %Y", "%Y %b", "%b %y"]
_CLOCK_FIELDS = r"(\d{1,6})(?:[:.](\d\d?)(?:[:.](\d\d?)(?:[.,:](\d+))?)?)? ?(?:([ap])\.?m\.?)?"
_DAY = pd.Timedelta(days=1)
_DAY_ZERO, _YEAR_2000 = pd.Timestamp("1899-12-30"), 36_526  # as spreadsheets count days
_COMPACT = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


class AmbiguousDates(InputError):
    """Dates fit both with the day and with the month first."""


def tidy(column: pd.Series) -> pd.Series:
    """Return a column as lower-case text with single spaces, and "" for missing marks."""
    text = (
        column.astype(TEXT)
        .fillna("")
        .str.lower()
        .str.replace("[\\s\xa0\u202f]+", " ", regex=True)
        .str.strip()
    )
    return text.mask(text.isin(MISSING_WORDS), "")


def parse_stamps(column: pd.Series, dayfirst: bool | None, where: str, notes: list[str]) -> pd.Series:
    """Return the stamps written in a column of text, NaT where there is none. Zones are brought to UTC."""
    try:
        return pc.cast(pa.array(column.astype(TEXT)), pa.timestamp("us")).to_pandas()
    except pa.ArrowInvalid:
        pass
    return _for_distinct(tidy(column), lambda text: _parse_text(text, dayfirst, where, notes))


def parse_clocks(text: pd.Series, longest: float = 86400) -> pd.Series:
    """Return times of day such as 18:00, 18.00.00 or 6:00 pm as durations since midnight."""

    def parse(cells: pd.Series) -> pd.Series:
        parts = cells.str.extract(f"^{_CLOCK_FIELDS}(?:{UNTIL}.*)?$")
        hour, minute, second = (parts[k].astype(float) for k in range(3))
        hour = hour.where(parts[4].isna(), hour % 12 + 12 * (parts[4] == "p"))
        seconds = (
            hour * 3600
            + minute.fillna(0) * 60
            + second.fillna(0)
            + ("0." + parts[3].fillna("0")).astype(float)
        )
        valid = (seconds <= longest) & ~(minute > 59) & ~(second > 60)
        return pd.to_timedelta((seconds.where(valid) * 1e6).round(), unit="us").dt.as_unit("us")

    return _for_distinct(text, parse)


def with_offsets(local: pd.Series, hours: pd.Series) -> pd.Series:
    """Return local stamps, given their hours east of UTC, in UTC. Daily stamps keep their local date."""
    if (local - local.dt.normalize()).nunique() == 1 and (hours.dropna() != 0).any():
        return local
    return (local - pd.to_timedelta(hours * 3600, unit="s")).dt.as_unit("us").dt.tz_localize("UTC")


def stamps_from_numbers(values: pd.Series, name: str) -> tuple[pd.Series, str] | None:
    """Return the stamps that numbers stand for, and the name of their form, or None."""
    low, high = values.min(), values.max()
    whole = bool((values.dropna() % 1 == 0).all())
    if whole and 1600 <= low <= high <= 2200 and re.search(r"year|date|jahr|period|^yr$|^$", name):
        return _formatted(values, "%Y"), "years"
    months = set((values.dropna().iloc[:1000] * 100 % 100).round(3))  # 1871.1 is October
    if 1600 <= low <= high <= 2200 and len(months) > 2 and months <= set(range(1, 13)):
        return _formatted((values * 100).round(), "%Y%m"), "years and months"
    form = _COMPACT.get(digits := len(f"{high:.0f}"))
    if whole and form and low / 10 ** (digits - 4) >= 1600 and high / 10 ** (digits - 4) <= 2200:
        stamps = _formatted(values, form)
        if stamps.count() >= 0.98 * values.count():
            return stamps, "compact dates"
    for unit, per_second in (("s", 1), ("ms", 1e3), ("us", 1e6), ("ns", 1e9)):
        if values.median() / per_second >= 3e8 and high / per_second <= 4.2e9 and low / per_second > -4e9:
            micros = (values * (1e6 / per_second)).round()
            return pd.to_datetime(micros, unit="us", utc=True).dt.as_unit("us"), f"{unit} since 1970"
    if 10_000 <= low <= high <= 80_000 and (
        re.search(r"date|datum|stamp|changed|updated", name) or name == "time" and _like_days(values)
    ):
        stamps = _DAY_ZERO + pd.to_timedelta((values * 86400).round(), unit="s")
        return stamps.dt.as_unit("us"), "spreadsheet day numbers"
    return None


def _like_days(values: pd.Series) -> bool:
    """Tell spreadsheet days from a count of seconds: they are recent, and do not step by tenths."""
    last = (pd.Timestamp.now() - _DAY_ZERO).days + 366
    step = values.drop_duplicates().sort_values().diff().median()
    decimal = step < 1 and f"{step:.4e}"[:6] in ("1.0000", "2.0000", "5.0000") and not np.isclose(step, 0.5)
    return _YEAR_2000 <= values.max() <= last and not decimal


def in_some_year(month: pd.Series, day: pd.Series, notes: list[str]) -> pd.Series:
    """Return years for dates that have none: from 2001 on, or so that a 29 February is in 2000."""
    turns = month.ffill().diff()
    later = (turns == -11).cumsum() - (turns == 11).cumsum()
    leap = later[(month == 2) & (day == 29)]
    first = 2000 - leap.iloc[0] if len(leap) else 2001
    notes.append(f"The dates have no year, and are put in {first} (--time).")
    return first + later


def as_typical_year(stamps: pd.Series, notes: list[str]) -> pd.Series:
    """Return the stamps in one year, if their months follow one another but come from different years."""
    gaps = stamps.diff()
    if not (gaps.abs() > 300 * _DAY).any() or not pd.Timedelta(0) < (step := gaps.median()) <= _DAY:
        return stamps
    days = (gaps - step) / _DAY
    years = (days / 365.25).round()
    # A month may also lack its 29 February.
    seams = (days != 0) & (days % 1 == 0) & ((days - 365.25 * years).abs() < 2) & (stamps.dt.day == 1)
    elapsed = gaps.mask(seams, step).fillna(0 * step).cumsum()
    jumps = years[seams & (years != 0)]
    whole = (years[~seams].dropna() == 0).all() and elapsed.max() <= 366 * _DAY and not stamps.hasnans
    if not (whole and stamps.is_unique and (len(jumps) > 1 or (jumps < 0).any())):
        return stamps
    year = 2000 if elapsed.max() > 365 * _DAY else 2001
    notes.append(
        f"The months come from different years, as in a typical year, and are put in {year} (--time)."
    )
    return stamps.iloc[0] + pd.DateOffset(year=year) + elapsed


def _formatted(values: pd.Series, form: str) -> pd.Series:
    return pd.to_datetime(values.astype("Int64").astype(TEXT), format=form, errors="coerce").dt.as_unit("us")


def _for_distinct(text: pd.Series, parse: Callable[[pd.Series], pd.Series]) -> pd.Series:
    codes, distinct = pd.factorize(text)
    return parse(pd.Series(distinct)).iloc[codes].reset_index(drop=True)


def _parse_text(text: pd.Series, dayfirst: bool | None, where: str, notes: list[str]) -> pd.Series:
    def swap(cells: pd.Series, pattern: str, new: str) -> pd.Series:
        return cells.str.replace(pattern, new, regex=True)

    text = swap(text, rf"^{WEEKDAY}| \([a-z]+[ /][a-z ]+\)$", "")
    # An interval is known by its start.
    starts = swap(text, rf"(\d:\d\d.*?)(?:{UNTIL}|/\d{{4}}-\d\d-).*?( \([a-z]+\))?$", r"\1\2")
    starts = swap(starts, rf"^([\d./-]{{8,10}})(?:{UNTIL}|/)[\d./-]{{8,10}}$", r"\1")
    intervals, text = (starts != text).any(), starts
    text = swap(text, r"^(\d{8})[t _:]?(\d\d)(\d\d)(\d\d)?", r"\1 \2:\3:\4")
    text = swap(text, r"(\d):($|[^\d])", r"\1\2")
    text = swap(text, r"^(\d+[-/.]\d+[-/.]\d+)[t _](\d\d?)(?:\.(\d\d))(?:\.(\d\d))?$", r"\1 \2:\3:\4")
    text = swap(text, r"^(\d+[-/.]\d+[-/.]\d+)[t _](\d\d)$", r"\1 \2:00")
    text = swap(text, r"(\d):$", r"\1")
    text = swap(text, r"^([a-z]+ \d+) (\d+:.*) (\d{4})$", r"\1 \3 \2")
    text = swap(text, rf"^({CLOCK}) (\d+[-/.].*)$", r"\2 \1")
    parts = rf"^(.*?)[t ,_:-]+({CLOCK}) ?(.*)$"
    timed = text.str.fullmatch(parts) & ~text.str.fullmatch(r"\d{4}:\d\d")
    days = swap(text, parts, r"\1").where(timed, text)
    clocks = parse_clocks(swap(text, parts, r"\2").where(timed, "0"))
    yearless = days.str.fullmatch(r"(?:\d\d?[-/. ](?:\d\d?|[a-z]+)|[a-z]+[-. ]+\d\d?)\.?")[timed]
    if yearless := len(yearless) and yearless.all():
        days = days.where(~timed, days + " 2000")
    local = _for_distinct(days, lambda cells: _parse_days(cells, dayfirst, where, notes))
    if yearless:
        parts_of_day = {"month": local.dt.month, "day": local.dt.day}
        year = in_some_year(local.dt.month, local.dt.day, notes)
        local = pd.to_datetime(pd.DataFrame({"year": year, **parts_of_day}), errors="coerce")
    local = local + clocks
    zones = swap(text, parts, r"\3").where(timed, "")
    hours = zones.map({zone: _hours_east(zone) for zone in zones.unique()}).astype(float)
    if hours.isna().all() and zones[text != ""].nunique() <= 1 or intervals and hours[timed].hasnans:
        return local
    return with_offsets(local, hours)


def _hours_east(zone: str) -> float:
    if match := re.fullmatch(r"(?:utc|gmt)? ?([+-])(\d\d?):?(\d\d)?(?: ?\[?[a-z]+/.*)?", zone):
        return (int(match[2]) + int(match[3] or 0) / 60) * (-1 if match[1] == "-" else 1)
    return ZONES.get(zone.strip("()"), np.nan)


def _parse_days(cells: pd.Series, dayfirst: bool | None, where: str, notes: list[str]) -> pd.Series:
    """Read distinct dates in the one format that fits the most of them."""
    text = cells
    for pattern, new in (
        (r"^(\d)q", r"q\1"),
        (r"^([qh]\d)[- /]?(\d{4})$", r"\2\1"),
        (r"^(\d{4})[- ]?[hs]1$", r"\1 1"),
        (r"^(\d{4})[- ]?[hs]2$", r"\1 7"),
        *((rf"^(\d{{4}})[- :]?q0?{quarter}$", rf"\1 {3 * quarter - 2}") for quarter in range(1, 5)),
        (r"^(\d{4})[- :]?m(\d+)$", r"\1 \2"),
        (r"(\d)(?:st|nd|rd|th)", r"\1"),
        (r"([a-z]{3})[a-z]*", r" \1 "),
        (r"^(\d{4})[- ]?w(\d+)$", r"\1 w\2 1"),
        (r"[-/.,:年月日 ]+", " "),
    ):
        text = text.str.replace(pattern, new, regex=True)
    text = text.str.strip()

    def parse(form: str) -> pd.Series:
        days = pd.to_datetime(text, format=form, errors="coerce").dt.as_unit("us")
        if form == "%Y%m%d":
            return days.where(text.str.len() == 8)
        if "%y" in form:  # two digits mean the latest year that is not far in the future
            return days.mask(days.dt.year > pd.Timestamp.now().year + 10, days - pd.DateOffset(years=100))
        return days

    if text.str.fullmatch(r"\d\d? \d\d? \d+").sum() * 2 < (text != "").sum():
        named = text.str.contains("[a-z]{3}").any()
        return max(map(parse, _NAMED_MONTH if named else _YEAR_FIRST), key=pd.Series.count)
    year = "%Y" if text.str.contains(r"\d{4}$").any() else "%y"
    readings = {"day": parse(f"%d %m {year}"), "month": parse(f"%m %d {year}")}
    if dayfirst is not None:
        return readings["day" if dayfirst else "month"]
    if year == "%y":
        readings["year"] = parse("%y %m %d")
    return _likeliest_order(readings, cells, where, notes)


def _likeliest_order(
    readings: dict[str, pd.Series], cells: pd.Series, where: str, notes: list[str]
) -> pd.Series:
    """Choose among the readings of dates with the day, the month or the year first."""
    most = max(days.count() for days in readings.values())
    fitting = [first for first, days in readings.items() if days.count() == most]
    if len(fitting) == 1 or not most:
        return readings[fitting[0]]
    gaps = {
        first: readings[first].dropna().drop_duplicates().sort_values().diff().dt.days for first in fitting
    }
    if "year" in fitting:  # the rarest order: only if it alone gives consecutive days, or any even spacing
        alone = gaps["year"].max() <= 5 and all(gaps[o].max() > 5 * gaps[o].min() for o in fitting[:-1])
        fitting = ["year"] if alone else fitting[:-1]
    # The wrong order scatters consecutive days over months, or bunches months into a few days of each year.
    spread = {
        first: gaps[first].mean() / gaps[first].median() if gaps[first].count() else 1 for first in fitting
    }
    fitting = [first for first in fitting if spread[first] <= 3 * min(spread.values())]
    if len(fitting) == 2 and not readings["day"].equals(readings["month"]):
        example = cells[readings["day"].notna() & (readings["day"] != readings["month"])].iloc[0]
        raise AmbiguousDates(
            f"{where}: dates such as {example!r} can be read with the day or the month first. "
            "Say which with --dayfirst or --no-dayfirst (dayfirst=True or False in read)."
        )
    notes.append(f"Read dates with the {fitting[0]} first, which spaces them most evenly (--dayfirst).")
    return readings[fitting[0]]
