"""Column names from the rows above a table."""

import re
from collections.abc import Sequence
from itertools import accumulate, combinations

from netid.records.cells import CURRENCY, UNIT, VALUES, kind_of, names_time

_IS_UNIT = re.compile(
    rf"{UNIT}|{CURRENCY}|[cfk-]|[(\[].*[)\]]|\d+[sdn]|units?:?|yr|mo|dy|hr|mn|degt|avg|smp|tot|ts|rn|float\d*|double|int\d*|string"
    r"|[ymdhs]{2,4}[-/.:][ymdhs:/. -]+",
    re.IGNORECASE,
).fullmatch


def describes_columns(cells: Sequence[str]) -> bool:
    """Tell whether a header row holds units, formats or codes rather than names."""
    filled = [cell for cell in cells if cell]
    return 2 * sum(bool(_IS_UNIT(cell)) or kind_of(cell) in VALUES for cell in filled) > len(filled)


def choose_names(rows: list[list[str]], wanted: list[int], key: int | None) -> tuple[list[str], list[int]]:
    """Return a name for each column, and which of the header rows gave them.

    The names come from the fewest rows that tell the `wanted` columns apart. `key` is the time column.
    """

    units = [describes_columns(row) for row in rows]

    def rank(k: int) -> tuple[int, ...]:
        timed = names_time(rows[k][key or 0])
        unit_cells = sum(bool(_IS_UNIT(cell)) for cell in rows[k])
        return units[k] - timed, units[k], unit_cells - sum(map(bool, rows[k])), k if timed else -k

    ranked = sorted(range(len(rows)), key=rank)
    choices: list[tuple[int, ...]] = [(k,) for k in ranked if k == ranked[0] or not units[k]]
    choices += [tuple(sorted(levels)) for size in (2, 3) for levels in combinations(ranked[:5], size)]

    def tells_apart(chosen: tuple[int, ...]) -> bool:
        names = _joined([rows[k] for k in chosen])
        return len({names[k] for k in wanted} - {""}) == len(wanted)

    best = next(filter(tells_apart, choices), choices[0])
    names = _joined([rows[k] for k in best])
    if key is not None:
        names[key] = next(
            (rows[k][key] for k in [*best, *range(len(rows))] if names_time(rows[k][key])), names[key]
        )
    return names, list(best)


def _unless_empty(left: str, cell: str) -> str:
    return cell or left


def _joined(levels: list[list[str]]) -> list[str]:
    """Join the levels of a header. An upper name reaches over the empty cells to its right."""
    spread = [list(accumulate(level, _unless_empty)) for level in levels[:-1]]
    return [" ".join(" ".join(parts).split()) for parts in zip(*spread, levels[-1], strict=True)]
