"""Name, choose and join the channels of one or more tables."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.channels.prices import find_bars
from netid.records.limits import check_size
from netid.records.record import Record
from netid.records.steps import Step
from netid.records.table import Block
from netid.records.time.grid import on_grid
from netid.wording import counted, did_you_mean, listing

_PACKING = (".gz", ".bz2", ".xz", ".zst", ".zip")


def named_apart(files: dict[Path, list[Block]]) -> list[Block]:
    """Return all blocks, with the file's stem after each name that another file has too."""
    stems = {path: Path(path.stem).stem if path.suffix.lower() in _PACKING else path.stem for path in files}
    if len(set(stems.values())) < len(stems):
        stems = {path: f"{path.absolute().parent.name}/{stem}" for path, stem in stems.items()}
    if len(set(stems.values())) < len(stems):
        stems = {path: str(path) for path in files}
    names = {path: [name for block in blocks for name in block.names] for path, blocks in files.items()}
    counts = Counter(name for own in names.values() for name in own)
    renamed = []
    for path, blocks in files.items():
        lone_bar = len(files) > 1 and "" in find_bars(_in_time_order(blocks[0]))
        for block in blocks:
            titles = [f"{n} {stems[path]}" if lone_bar or counts[n] > 1 else n for n in block.names]
            renamed.append(replace(block, names=titles))
    return renamed


def _in_time_order(block: Block) -> pd.DataFrame:
    return pd.DataFrame(
        dict(zip(block.names, block.values, strict=True)), block.times, copy=False
    ).sort_index()


def chosen(blocks: list[Block], columns: tuple[str, ...], exclude: tuple[str, ...]) -> list[Block]:
    """Return the blocks with only the channels that `columns` matches, if given, and `exclude` does not."""
    names = [str(name) for block in blocks for name in block.names]
    times = {str(block.times.name) for block in blocks if block.times is not None and block.times.name}
    wanted = _matches(names, columns, "--columns", times) if columns else set(names)
    wanted = (wanted & set(names)) - _matches(names, exclude, "--exclude", times)
    if not wanted:
        raise InputError("--columns and --exclude leave no channel. Keep at least one.")
    return [kept for block in blocks if (kept := block.keep([name in wanted for name in block.names])).names]


def _matches(names: list[str], patterns: tuple[str, ...], option: str, times: set[str]) -> set[str]:
    """Return the names that the patterns match. Naming the time column does no harm."""
    found: set[str] = set()
    for pattern in patterns:
        hits = (
            [pattern]
            if pattern in names or pattern in times
            else [n for n in names if fnmatchcase(n.lower(), pattern.lower())]
        )
        if not hits and "," in pattern:
            hits = list(_matches(names, tuple(part.strip() for part in pattern.split(",")), option, times))
        if not hits:
            raise InputError(f"{option}: no channel matches {pattern!r}. {did_you_mean(pattern, names)}")
        found.update(hits)
    return found


def check_names(names: list[Hashable], source: str) -> None:
    """Refuse names that are the same, also when written as text."""
    if len(set(map(str, names))) < len(names):
        repeated = [name for name, count in Counter(map(str, names)).items() if count > 1]
        raise InputError(f"{source} has several columns named {listing(repeated)}. Give each its own name.")


def refuse_infinity(source: str, name: Hashable, at: object) -> InputError:
    """Return the error for an infinite value."""
    return InputError(
        f"{source}: column {name!r} is infinite at {at}. Replace infinities with NaN or an empty cell; "
        "for a file, --missing inf does that."
    )


def join(blocks: list[Block], step: Step, timezone: str | None, notes: list[str]) -> Record:
    """Return the record of all blocks side by side, adding to `notes`."""
    check_names([name for block in blocks for name in block.names], blocks[0].source)
    for block in blocks:
        for name, column in zip(block.names, block.values, strict=True):
            if (infinite := np.isinf(column)).any():
                row = infinite.argmax()
                raise refuse_infinity(
                    block.source, name, f"row {row + 1}" if block.times is None else block.times[row]
                )
    for kind, lacking in (
        ("time column", [block.times is None for block in blocks]),
        ("dates", [not isinstance(block.times, pd.DatetimeIndex) for block in blocks]),
        ("run column", [block.runs is None for block in blocks]),
    ):
        if any(lacking) and (not all(lacking) or kind == "time column" and len(blocks) > 1):
            raise InputError(
                f"{blocks[lacking.index(True)].source} has no {kind}, so it cannot be joined on time with "
                "the other files. See --time and --run, or put the columns in one file."
            )
    lone = blocks[0] if len(blocks) == 1 and blocks[0].runs is None and step is timezone is None else None
    if lone is not None and lone.times is not None and (own := even_step(lone.times)):
        record = replace(_in_given_order(replace(lone, labels=lone.times)), step=own)
    elif blocks[0].times is not None:
        record = on_grid(blocks, step, timezone, notes)
    elif step is not None and not isinstance(step, float | pd.Timedelta):
        raise InputError(
            f"--step: {blocks[0].source} has no dates; give a duration such as 15min, or a number."
        )
    else:
        record = replace(_in_given_order(blocks[0]), step=step)
        notes += maybe_across(record.frame)
    return replace(record, notes=tuple(notes))


def maybe_across(frame: pd.DataFrame) -> tuple[str, ...]:
    """Return a hint for a table without times that is far wider than long."""
    hint = "There are far more columns than rows. If time runs across the columns, transpose the table."
    return (hint,) if frame.shape[1] > 5 * len(frame) > 5 else ()


def without_empty_rows(blocks: list[Block], notes: list[str]) -> list[Block]:
    """Drop the rows with no value; the grid restores those that are gaps. Without times, only at the ends."""
    kept, dropped = [], 0
    for block in blocks:
        filled = block.filled()
        if block.times is None:
            filled = np.maximum.accumulate(filled) & np.maximum.accumulate(filled[::-1])[::-1]
        else:
            dropped += int(np.sum(~filled))
        kept.append(block if filled.all() else block.take(filled))
    if dropped:
        notes.append(f"Left out {counted(dropped, 'row')} with a time but no value (--missing).")
    return kept


def even_step(times: pd.Index) -> pd.Timedelta | None:
    """Return the step of stamps that are on a grid already, with no calendar to consider."""
    if not isinstance(times, pd.DatetimeIndex) or len(times) < 2 or times.hasnans:
        return None
    gaps = np.diff(times.asi8)
    step = pd.Timedelta(gaps[0], times.unit)
    return step if gaps[0] > 0 and step.days < 28 and (gaps == gaps[0]).all() else None


def _side_by_side(columns: list[np.ndarray]) -> np.ndarray:
    """Return the columns as the rows of a matrix: the very one that they are the rows of, if there is one."""
    base = columns[0].base
    if isinstance(base, np.ndarray) and base.shape == (len(columns), len(columns[0])):
        views = zip(base, columns, strict=True)
        if all((a.ctypes.data, a.strides, a.dtype) == (b.ctypes.data, b.strides, b.dtype) for a, b in views):
            return base
    return np.array(columns)


def slower_channels(record: Record) -> tuple[str, ...]:
    """Return a note on the channels that have a value only every so many rows, if there are any."""
    slow = []
    for name, present in zip(record.frame, record.frame.iloc[:5000].notna().to_numpy().T, strict=True):
        gaps = np.diff(np.flatnonzero(present))
        if len(gaps) >= 5 and np.mean(gaps > 1) > 0.9:
            slow.append(name)
    note = f"Sampled more slowly than the step, and so mostly missing: {listing(slow)} (--step, --exclude)."
    return (note,) if slow else ()


def little_overlap(record: Record, blocks: list[Block]) -> tuple[str, ...]:
    """Return a note if each of several files shares under a tenth of its rows with the others."""
    names: dict[str, list[Hashable]] = {}
    for block in blocks:
        names.setdefault(block.source, []).extend(block.names)
    if len(names) == 1:
        return ()
    filled = {source: record.frame[own].notna().to_numpy().any(axis=1) for source, own in names.items()}
    shared = np.sum(list(filled.values()), axis=0) > 1
    if not all(10 * np.sum(rows & shared) < rows.sum() for rows in filled.values()):
        return ()
    return (
        f"The files share only {counted(shared.sum(), 'row')}. They are joined side by side, "
        "since they have other channels, or other values at the same times.",
    )


def _in_given_order(block: Block) -> Record:
    ends = [len(block.values[0])]
    check_size(ends[0], len(block.names), block.source)
    if block.runs is not None:
        codes = pd.factorize(block.runs)[0]
        block, ends = block.take(np.argsort(codes, kind="stable")), np.cumsum(np.bincount(codes)).tolist()
    frame = pd.DataFrame(_side_by_side(block.values).T, block.labels, pd.Index(block.names), copy=False)
    return Record(frame, tuple(map(slice, [0, *ends], ends)))
