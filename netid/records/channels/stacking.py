"""Put consecutive exports of the same channels end to end."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from netid.records.table import Block
from netid.wording import listing

Files = dict[Path, list[Block]]


def end_to_end(files: Files, notes: list[str]) -> Files:
    """Return the files, with those that continue one another's channels as one."""
    merged: Files = {}
    for alike in _with_same_channels(files):
        groups: dict[str, Files] = defaultdict(dict)
        for path, blocks in alike.items():  # hall_01, hall_02, lab_01 and lab_02 are two records
            groups[re.sub(r"\d+", "", str(path))][path] = blocks
        for group in [alike] if _stacked(alike) else groups.values():
            if stacked := _stacked(group):
                notes.append(f"Put {listing((p.name for p in group), 3)} end to end, as consecutive exports.")
                first = next(iter(group))
                undated = first.parent / re.sub(r"(?<=[^-_. \d])[-_. \d]+(?=\.|$)", "", first.name)
                group = {first if undated in {*merged, *files} else undated: stacked}
            merged |= group
    places = {block.source: k for k, blocks in enumerate(files.values()) for block in blocks}
    return dict(sorted(merged.items(), key=lambda file: places[file[1][0].source]))


def _with_same_channels(files: Files) -> list[Files]:
    """Group the files that have over half of their channels in common: sensors come and go."""
    groups: list[tuple[set[Hashable], Files]] = []
    for path, blocks in files.items():
        names = {name for block in blocks for name in block.names}
        for known, group in groups:
            if 2 * len(names & known) > min(len(names), len(known)):
                known |= names
                group[path] = blocks
                break
        else:
            groups.append((names, {path: blocks}))
    return [group for _, group in groups]


def _stacked(files: Files) -> list[Block]:
    """Return the joined blocks, or none if the files are not consecutive."""
    blocks = [block for own in files.values() for block in own]
    clocks = {
        (b.times.dtype.kind, getattr(b.times, "tz", None), b.unit) for b in blocks if b.times is not None
    }
    if len(files) < 2 or len(clocks) > 1 or any(b.times is None or b.runs is not None for b in blocks):
        return []
    parts: dict[Hashable, dict[int, pd.Series]] = defaultdict(dict)
    for k, block in enumerate(blocks):
        for name, values in zip(block.names, block.values, strict=True):
            series = pd.Series(values, block.times, copy=False)
            parts[name][k] = series[::-1] if series.index[0] > series.index[-1] else series
    stacked: dict[tuple[int, ...], Block] = {}
    for name, own in parts.items():
        pieces = sorted(own.values(), key=lambda series: series.index.min())
        if not all(_continues(*pair) for pair in pairwise(pieces)):
            return []
        whole = pd.concat(pieces)
        empty = replace(blocks[min(own)], names=[], values=[], times=whole.index)
        block = stacked.setdefault(tuple(own), empty)
        block.names.append(name)
        block.values.append(whole.to_numpy())
    return [replace(block, source=blocks[0].source) for block in stacked.values()]


def _continues(earlier: pd.Series, later: pd.Series) -> bool:
    """Tell whether a series repeats the one before where they overlap, but for a last, unfinished row."""
    overlap = later[later.index <= earlier.index.max()].dropna()
    if overlap.empty:
        return True
    known = pd.MultiIndex.from_arrays([earlier.index, earlier])
    others = np.count_nonzero(~pd.MultiIndex.from_arrays([overlap.index, overlap]).isin(known))
    goes_on = later.index.max() > earlier.index.max()
    return others <= goes_on
