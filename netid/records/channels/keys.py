"""Find the columns that sort rows into runs, or into the series of a long table."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import TEXT, plain_name
from netid.records.table import Options, Table, is_off
from netid.wording import listing

_IS_RUN = re.compile(r"run( (id|no|number))?").fullmatch
_IS_TRIAL = re.compile(r"(trial|experiment|replicate|rep|episode|batch|session)( (id|no|number))?").fullmatch
_IS_NAME = re.compile(
    r"(.* )?(ticker|symbol|entity|sensor|tag|tagname|variable|metric|channel|parameter|series|device"
    r"|topic|name|instrument|station|site|field|measurement|permno|unique)"
    r"( (id|name|no|code))?|id|code|key|item"
).fullmatch
_IS_SENSOR_NUMBER = re.compile(r"(sensor|device|node|mote|station|site|tag|meter) ?(id|no|number)").fullmatch


def names_runs(name: object) -> bool:
    """Tell whether a column's name is one that labels runs."""
    return bool(_IS_RUN(plain_name(name)) or _IS_TRIAL(plain_name(name)))


def labels_of(column: pd.Series) -> np.ndarray:
    """Return a column as labels: text, with whole numbers written without decimals and "" for none."""
    codes, distinct = pd.factorize(column)
    labels = [f"{v:.15g}" if isinstance(v, float) else str(v).strip() for v in distinct.tolist()]
    return np.array([*labels, ""], object)[codes]


def find_run_column(table: Table, options: Options, free: list[int], times: pd.Index | None) -> int | None:
    """Return the position of the column that labels independent runs, if there is one."""
    if options.run:
        return None if is_off((options.run,)) else table.position(options.run, "--run")
    for k in free:
        name = plain_name(table.names[k])
        if not names_runs(name):
            continue
        codes, distinct = pd.factorize(table.columns[k][table.columns[k] != ""].dropna())
        together = np.count_nonzero(np.diff(codes)) < len(distinct) <= len(codes) / 2
        restarts = times is not None and times.dropna().duplicated().mean() > 0.3
        # A pump's "run" state comes and goes while time moves on.
        if restarts and len(distinct) <= len(codes) / 2 or together and _IS_RUN(name):
            table.notes.append(f"Took {table.label(k)!r} for the labels of independent runs (--run).")
            return k
    return None


def find_name_columns(
    table: Table, options: Options, free: list[int], times: pd.Index | None, runs: np.ndarray | None
) -> list[int]:
    """Return the positions of the columns that name the series of a long table; none if it is wide."""
    if is_off(options.names):
        return []
    if options.names:
        if times is None:
            raise InputError(f"--names: {table.source} has no time to line up its series by. Give --time.")
        return table.positions(options.names, "--names")
    named = [k for k in free if _IS_NAME(plain_name(table.names[k]))]
    if times is None:
        _refuse_long_without_time(table, named, free)
        return []
    ordered = times.is_monotonic_increasing or times.is_monotonic_decreasing
    moments = pd.DataFrame()
    if not (ordered and times.is_unique):
        moments = pd.DataFrame({"time": times, "run": 0 if runs is None else runs})[times.notna()]
    repeats = moments.duplicated().mean() if len(moments) else 0.0
    text = [k for k in free if table.looks[k] == "text"]
    if repeats < 0.1:
        # Sensors that report at moments of their own repeat no stamp.
        keys = [k for k in free if k in text or _IS_SENSOR_NUMBER(plain_name(table.names[k]))]
        if not (keys := [k for k in keys if _can_name(table.columns[k])]):
            return []
        gaps = pd.Series(times).diff().value_counts(normalize=True)
        signs = [len(free) - len({*text, *keys}) == 1, not ordered or gaps.max() < 0.8]
        keys = [k for k in keys if sum(signs) + (k in named or k not in text) >= 2]
        return sorted(keys, key=lambda k: k not in named)[:1]
    known = [k for k in free if k in named or table.names[k] in table.keys]
    whole = [k for k in free if k not in text and (k in known or len(free) <= 8 and not table.literal)]
    keys = [k for k in [*text, *whole] if _can_name(table.columns[k], k not in text and k not in known)]
    keys = sorted(keys, key=lambda k: k not in named)[:8]
    labels = {k: pd.factorize(table.columns[k])[0][moments.index] for k in keys}
    left = {}
    for size in (1, 2, 3):
        for chosen in combinations(keys, size):
            left[chosen] = moments.assign(**{str(k): labels[k] for k in chosen}).duplicated().mean()
            if left[chosen] == 0:
                return sorted(chosen)
        if left and min(left.values()) < 0.05 * repeats:
            return sorted(min(left, key=left.__getitem__))
    return [k for k in keys if k in named and k in text][:1]


def _can_name(column: pd.Series, in_equal_shares: bool = False) -> bool:
    """Tell whether a column has a few labels that each recur; for bare numbers, about equally often."""
    counts = column.astype(TEXT).replace("", None).value_counts()
    if in_equal_shares and (counts.min() < 0.5 * counts.max() or counts.min() < 5):
        return False
    return 2 <= len(counts) <= len(column) / 2 and counts.sum() >= 0.8 * len(column)


def _refuse_long_without_time(table: Table, named: list[int], free: list[int]) -> None:
    for k in named:
        if (len(free) == 2 or not table.literal) and table.looks[k] == "text" and _can_name(table.columns[k]):
            raise InputError(
                f"{table.source} lists several series in {listing([table.label(k)])} but has no time to line "
                "them up by. Add a time column, name it as --run, or give --names none."
            )
