"""Numbers that stand for a missing value, such as -9999, told by how they stand apart from their column."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from netid.records.table import Block
from netid.wording import counted, listing

# Rows of nines and the ends of integer ranges, with the decimal point anywhere.
_CUSTOMARY = re.compile(r"9{2,}|[67]999|8{4,}|3276[78]|65535|214748364[78]|4294967295").fullmatch


def mask_codes(blocks: list[Block], given: list[float] | None, notes: list[str]) -> list[Block]:
    """Return one file's blocks with NaN for the `given` codes or, without any, for those that are found."""
    columns = [column for block in blocks for column in block.values]
    own = [_codes_of(column) if given is None else given for column in columns]
    shared = sorted({code for codes in own for code in codes})
    if not shared:
        return blocks
    cells: dict[float, int] = defaultdict(int)
    channels: dict[float, list[Hashable]] = defaultdict(list)
    masked, codes_in_turn = [], iter(own)
    for block in blocks:
        values = []
        for name, column in zip(block.names, block.values, strict=True):
            codes = next(codes_in_turn)
            for code in shared:
                hits = column == code
                if hits.any() and (code in codes or _is_alone(column, code)):
                    column = np.where(hits, np.nan, column)
                    cells[code] += int(hits.sum())
                    channels[code].append(name)
            values.append(column)
        masked.append(replace(block, values=values))
    for code, count in cells.items():
        notes.append(
            f"Took {code:.10g} for a missing value: {counted(count, 'cell')} in {listing(channels[code], 3)} "
            "(--missing gives the codes; --missing none keeps every number)."
        )
    return masked


def _codes_of(column: np.ndarray) -> list[float]:
    """Return the codes at the two ends of a column's range, peeling off up to three."""
    codes: list[float] = []
    while len(codes) < 3 and len(column):
        ends = (float(np.fmin.reduce(column)), float(np.fmax.reduce(column)))
        code = next((end for end in ends if _stands_apart(column, end)), None)
        if code is None:
            break
        codes.append(code)
        column = column[column != code]
    return codes


def _stands_apart(column: np.ndarray, value: float) -> bool:
    if not np.isfinite(value):
        return False
    digits = f"{abs(value):.10g}".replace(".", "").rstrip("0")
    customary = abs(value) >= 1e20 or abs(value) > 9 and bool(_CUSTOMARY(digits))
    if not customary and not (value < 0 and value.is_integer()):
        return False
    rest = column[(column != value) & np.isfinite(column)]
    if not len(rest):
        return customary and value <= -999
    count, distinct = np.count_nonzero(column == value), len(np.unique(rest[:: 1 + len(rest) // 10_000]))
    gap, extent = np.abs(rest - value).min(), np.ptp(rest)
    low, high = np.quantile(rest, [0.25, 0.75])
    only_negative = value < 0 <= rest.min()
    if abs(value) >= 1e20:
        return gap > 1e6 * np.abs(rest).max()
    if customary and value < 0 and len(digits) >= 3:
        return only_negative or gap > 2 * (high - low) and gap > 0.1 * abs(value)
    if customary and len(digits) >= 4:
        return gap > extent and gap > 0.5 * value and (distinct >= 3 or value >= 9999)
    # The rest could be one more level of a set point or a switch, so they need repeats and a varied column.
    if count < (2 if customary else 3) or distinct < (5 if customary else 10):
        return False
    if customary:
        return only_negative or gap > extent and gap > 0.5 * abs(value)
    if value in (-100, -200) and only_negative and gap > high - low:
        return True
    is_round = value % 100 == 0 or value in (-1, -127, -128) or len(digits) > 2 and len(set(digits)) == 1
    return gap > (3 if is_round else 10) * extent and gap > 0.5 * abs(value)


def _is_alone(column: np.ndarray, code: float) -> bool:
    """Tell whether a code known from another column has next to no real values near it in this one."""
    count = np.count_nonzero(column == code)
    near = np.count_nonzero(np.abs(column - code) <= 0.2 * abs(code)) - count
    if code > 0 and code < np.fmax.reduce(column):
        return False
    return abs(code) >= 9 and bool(near <= count / 10)
