"""Give each column of a table its role, and return the channels in blocks."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import plain_name
from netid.records.codes import mask_codes
from netid.records.keys import find_name_columns, find_run_column, labels_of
from netid.records.limits import check_limit, check_size
from netid.records.numbers import parse_numbers
from netid.records.steps import counted
from netid.records.table import Block, Options, Table, is_off, listing
from netid.records.timecolumn import find_times

_IS_IDENTIFIER = re.compile(r"(.* )?(id|uuid|permno)|(site|station|serial)( (no|nr|number|code))?").fullmatch
_IS_FLAG = re.compile(
    r"(.* )?(flags?|qc|qf|qn|qa|qualifier)( .*)?|.* (cd|quality code)|quality( code)?"
).fullmatch
_IS_COUNTER = re.compile(r"|unnamed 0|index|idx|row|record|rec|no|nr|n|sample|seq|obs|entry id").fullmatch


def table_blocks(table: Table, options: Options) -> list[Block]:
    """Return a table's channels: one block if it is wide, one for each name if it is long."""
    free = list(range(len(table.names)))
    given = [table.position(options.run, "--run")] if options.run and not is_off((options.run,)) else []
    found = find_times(table, options, [k for k in free if k not in given])
    times = found.index if found else None
    free = [k for k in free if not found or k not in found.used]
    run = find_run_column(table, options, free, times)
    runs = None if run is None else labels_of(table.columns[run])
    free = [k for k in free if k != run]
    keys = find_name_columns(table, options, free, times, runs)
    reader = _ChannelReader(table, options)
    free = [k for k in free if k not in keys and not reader.is_bookkeeping(k)]

    placed = np.ones(len(table.columns[0]), bool) if times is None else np.asarray(times.notna())
    for labels in [runs, *(labels_of(table.columns[k]) for k in keys)]:
        if labels is not None:
            placed = placed & (labels != "")
    if times is None and reader.counter is not None:
        placed = placed & ~np.isnan(reader.counter)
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
    blocks = [block for block in blocks if block.names]
    table.notes += reader.notes()
    if not blocks:
        raise InputError(
            f"{table.source} has no numeric column to use as a channel; its columns are "
            f"{listing(map(table.label, range(len(table.names))))}. See --delimiter, --decimal and --header."
        )
    return blocks if table.literal else _numbered_repeats(blocks, table.notes)


class _ChannelReader:
    """Turns columns into channels, and keeps account of what it leaves out."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options = table, options
        self.left_out: dict[str, list[Hashable]] = defaultdict(list)
        self.switches: list[Hashable] = []
        self.strays: list[tuple[Hashable, int, int, int]] = []
        self.counter: np.ndarray | None = None

    def is_bookkeeping(self, k: int) -> bool:
        """Tell whether column k is a row counter, an identifier or a quality flag."""
        column, name = self.table.columns[k], plain_name(self.table.names[k])
        if self.table.literal or self.table.label(k) in self.options.columns or column.dtype.kind in "mM":
            return False
        start = pd.to_numeric(column.iloc[:50], errors="coerce").dropna().to_numpy(float)
        counts = len(start) > 2 and np.isfinite(start).all() and np.median(np.abs(np.diff(start))) == 1
        if not len(start) or not (counts or _IS_COUNTER(name) or _IS_IDENTIFIER(name) or _IS_FLAG(name)):
            return False
        parsed = parse_numbers(column, ".", False).values
        values = parsed[np.isfinite(parsed)]
        if len(values) < 2 or (values % 1).any():
            return False
        moves = np.diff(values)
        by_one = max((moves == 1).mean(), (moves == -1).mean())
        ascends = (by_one > 0.8 or (moves > 0).all() and k == 0 and by_one > 0.3) and bool(_IS_COUNTER(name))
        labels = k == 0 and self.table.names[0] == "" and any(self.table.names)  # the index of a saved frame
        if ascends or labels or by_one > 0.99 and len(values) >= 5:
            role, self.counter = "row counters", parsed
        elif _IS_IDENTIFIER(name):
            role = "identifiers"
        elif _IS_FLAG(name) and len(np.unique(values)) <= 12:
            role = "flags"
        else:
            return False
        self.left_out[f"{role} (--columns takes them by name)"].append(self.table.label(k))
        return True

    def channel(self, k: int, name: Hashable, rows: np.ndarray | None) -> np.ndarray | None:
        """Return these rows of column k as numbers, or None if they are not a channel."""
        column = self.table.columns[k] if rows is None else self.table.columns[k].iloc[rows]
        if column.dtype.kind == "c":
            raise InputError(
                f"{self.table.source}: column {name!r} is complex. Pass its real part or its size."
            )
        forced = self.options.decimal is not None
        parsed = parse_numbers(
            column, self.options.decimal or self.table.decimal, forced, self.options.missing
        )
        if len(words := parsed.words):
            count = np.count_nonzero(~np.isnan(parsed.values))
            if count <= len(words) and (count < 10 or column.iloc[words].nunique() > 3):
                self.left_out["text"].append(name)
                return None
            self.strays.append((name, len(words), k, words[0] if rows is None else rows[words[0]]))
        if parsed.switch:
            self.switches.append(name)
        return parsed.values

    def without_empty(self, block: Block) -> Block:
        """Return the block without its channels that never hold a number."""
        empty = [bool(np.isnan(column).all()) for column in block.values]
        self.left_out["empty"] += [name for name, gone in zip(block.names, empty, strict=True) if gone]
        return block.keep([not gone for gone in empty])

    def notes(self) -> list[str]:
        """Return the account in words."""
        notes = [
            f"Left out as {role}: {listing(names, 12)}." for role, names in self.left_out.items() if names
        ]
        if self.switches:
            notes.append(
                f"Read on/off, true/false and the like as 1/0 in {listing(self.switches)} (--exclude)."
            )
        if self.strays:
            _, _, k, row = self.strays[0]
            notes.append(
                f"Took {counted(sum(stray[1] for stray in self.strays), 'cell')} of text for missing values in "
                f"{listing(stray[0] for stray in self.strays)}, such as {listing([self.table.columns[k][row]])} "
                f"at {self.table.place(row).rpartition(', ')[2]} (--missing, --decimal)."
            )
        return notes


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
    reader: _ChannelReader,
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
    codes, names = pd.factorize(labels)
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
        f"Read as a long table, with {counted(len(names), 'name')} in {listing(map(table.label, keys))} (--names)."
    )
    blocks = []
    groups = np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
    for name, group in zip(names, groups, strict=True):
        titles = [name if len(fields) == 1 else f"{table.label(k)} {name}" for k in fields]
        channels = [(title, reader.channel(k, title, group)) for k, title in zip(fields, titles, strict=True)]
        blocks.append(_block(table.source, channels, group, times, runs))
    return blocks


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
