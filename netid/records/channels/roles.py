"""Give each column of a table its role, and return the channels in blocks."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.channels.codes import mask_codes
from netid.records.channels.columns import ChannelReader, wraps
from netid.records.channels.keys import find_name_columns, find_run_column, labels_of
from netid.records.layout.across import months_in_rows
from netid.records.limits import check_limit, check_size
from netid.records.numbers import parse_numbers
from netid.records.table import Block, Options, Table, is_off
from netid.records.time.column import find_times, own_time_columns
from netid.wording import counted, listing


def table_blocks(table: Table, options: Options) -> list[Block]:
    """Return a table's channels: one block if it is wide, one for each name if it is long."""
    if not options.time and not table.literal:
        table = months_in_rows(table)
    starts = [] if options.time else own_time_columns(table)
    if starts:
        table.notes.append(f"Read {len(starts)} tables side by side, each with its own dates (--time).")
    blocks = []
    for start, end in pairwise([*(starts or [0]), len(table.names)]):
        part = replace(table, names=table.names[start:end], columns=table.columns[start:end])
        blocks += _blocks_on_one_time(part if starts else table, options)
    return blocks if table.literal else _numbered_repeats(blocks, table.notes)


def _blocks_on_one_time(table: Table, options: Options) -> list[Block]:
    free = list(range(len(table.names)))
    given = [table.position(options.run, "--run")] if options.run and not is_off((options.run,)) else []
    found = find_times(table, options, [k for k in free if k not in given])
    times = found.index if found else None
    free = [k for k in free if not found or k not in found.used]
    run = find_run_column(table, options, free, times)
    runs = None if run is None else labels_of(table.columns[run])
    free = [k for k in free if k != run]
    keys = find_name_columns(table, options, free, times, runs)
    reader = ChannelReader(table, options)
    free = [k for k in free if k not in keys and not reader.is_bookkeeping(k, times)]

    if times is not None and not (keys or options.time) and _arrived_in_bursts(times, reader.counter):
        table.notes.append(
            "Took the rows as the sample counter gives them; their times come in bursts (--time)."
        )
        times = found = None

    placed = np.ones(len(table.columns[0]), bool) if times is None else np.asarray(times.notna())
    for labels in [runs, *(labels_of(table.columns[k]) for k in keys)]:
        if labels is not None:
            placed = placed & (labels != "")
    if times is None and reader.counter is not None:
        placed = placed & ~np.isnan(reader.counter)
        restarts = reader.counter[1:] < reader.counter[:-1]
        if runs is None and options.run is None and 0 < restarts.mean() < 0.1 and not wraps(reader.counter):
            runs = np.append(0, np.cumsum(restarts))
            table.notes.append("Started a new run wherever the row counter starts again (--run).")
    _report_unplaced(table, free, placed)

    if keys:
        blocks = _long_blocks(reader, keys, free, np.flatnonzero(placed), times, runs)
    else:
        rows = None if placed.all() else np.flatnonzero(placed)
        channels = [(table.label(k), reader.channel(k, table.label(k), rows)) for k in free]
        blocks = [_block(table.source, channels, rows, times, runs)]
    if not table.literal:
        blocks = mask_codes(blocks, _given_codes(options), table.notes)
        blocks = [reader.without_empty(block) for block in blocks]
    blocks = [replace(block, unit=found.unit if found else None) for block in blocks if block.names]
    table.notes += reader.notes()
    if not blocks:
        raise InputError(
            f"{table.source} has no numeric column to use as a channel; its columns are "
            f"{listing(map(table.label, range(len(table.names))))}. See --delimiter, --decimal and --header."
        )
    return blocks


def _arrived_in_bursts(times: pd.Index, counter: np.ndarray | None) -> bool:
    """Tell whether counted samples bear the times at which a computer received them, packet by packet."""
    if counter is None or not wraps(counter):
        return False
    gaps = pd.Series(times).diff()
    return bool(gaps.quantile(0.99) >= 5 * gaps.median())


def _block(
    source: str,
    channels: list[tuple[Hashable, np.ndarray | None]],
    rows: np.ndarray | None,
    times: pd.Index | None,
    runs: np.ndarray | None,
) -> Block:
    block = Block(source, [], [], times, runs)
    return replace(
        block if rows is None else block.take(rows),
        names=[name for name, values in channels if values is not None],
        values=[values for _, values in channels if values is not None],
    )


def _long_blocks(
    reader: ChannelReader,
    keys: list[int],
    free: list[int],
    rows: np.ndarray,
    times: pd.Index | None,
    runs: np.ndarray | None,
) -> list[Block]:
    table = reader.table
    labels = pd.Series(labels_of(table.columns[keys[0]])[rows])
    for k in keys[1:]:
        labels += " " + labels_of(table.columns[k])[rows]
    codes, names = pd.factorize(_in_one_case(labels, times, rows, table.notes))
    check_limit("channels", len(names), table.source, "Give the right column with --names, or cut it down.")
    fields = []
    for k in free:
        column = table.columns[k].iloc[rows]
        if np.isnan(parse_numbers(column, table.decimal, False).values).all():
            reader.left_out["text"].append(table.label(k))
        elif len(free) > 1 and not table.literal and column.groupby(codes).nunique().max() == 1:
            reader.left_out["fixed details of each name"].append(table.label(k))
        else:
            fields.append(k)
    check_size(1, len(names) * len(fields), table.source)
    table.notes.append(
        f"Read as a long table, with {counted(len(names), 'name')} "
        f"in {listing(map(table.label, keys))} (--names)."
    )
    blocks = []
    groups = np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
    for name, group in zip(names, groups, strict=True):
        titles = [name if len(fields) == 1 else f"{table.label(k)} {name}" for k in fields]
        channels = [(title, reader.channel(k, title, group)) for k, title in zip(fields, titles, strict=True)]
        blocks.append(_block(table.source, channels, group, times, runs))
    return blocks


def _in_one_case(labels: pd.Series, times: pd.Index | None, rows: np.ndarray, notes: list[str]) -> pd.Series:
    """Give names that differ only in letter case their usual spelling, unless they have times in common."""
    spellings = defaultdict(list)
    for name in labels.value_counts().index:
        spellings[name.casefold()].append(name)
    for usual, *others in spellings.values():
        if others and times is not None:
            variants = labels.isin(others)
            if not times[rows[variants]].isin(times[rows[labels == usual]]).any():
                labels = labels.mask(variants, usual)
                notes.append(f"Took {listing(others)} for {usual!r} in another letter case (--names).")
    return labels


def _report_unplaced(table: Table, free: list[int], placed: np.ndarray) -> None:
    """Note, or refuse if they are many, the rows that hold numbers but no time, run or name."""
    rows = np.flatnonzero(~placed)
    filled = np.zeros(len(rows), bool)
    for k in free if len(rows) else []:
        filled |= ~np.isnan(parse_numbers(table.columns[k].iloc[rows], table.decimal, False).values)
    if filled.sum() > max(3, 0.1 * len(placed)) or not placed.any():
        raise InputError(
            f"{table.place(rows[filled.argmax()])}: this and many other rows have no time, run or name. "
            "Fill them in, or see --time, --run and --names."
        )
    if filled.any():
        place = table.place(rows[filled][0]).rpartition(", ")[2]
        table.notes.append(
            f"Left out {counted(filled.sum(), 'row')} with no time, run or name, from {place} (--time)."
        )


def _given_codes(options: Options) -> list[float] | None:
    if not options.missing:
        return None
    codes = parse_numbers(pd.Series(options.missing), options.decimal or ".", False).values
    return [*codes[~np.isnan(codes)], *(-codes[np.isinf(codes)])]


def _numbered_repeats(blocks: list[Block], notes: list[str]) -> list[Block]:
    seen: Counter[Hashable] = Counter()

    def unique(name: Hashable) -> Hashable:
        seen[name] += 1
        return name if seen[name] == 1 else unique(f"{name} ({seen[name]})")

    blocks = [replace(block, names=[unique(name) for name in block.names]) for block in blocks]
    if repeated := [name for name, count in seen.items() if count > 1]:
        notes.append(
            f"Several columns are named {listing(repeated)}; the later ones are numbered (--header)."
        )
    return blocks
