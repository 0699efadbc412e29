"""Which columns are channels, and an account of those that are not."""

import re
from collections import defaultdict
from collections.abc import Hashable

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import names_time, plain_name
from netid.records.numbers import parse_numbers
from netid.records.table import Block, Options, Table
from netid.records.time.parts import restates_time
from netid.wording import counted, listing

_IS_IDENTIFIER = re.compile(r"(.* )?(id|uuid|permno)|(site|station|serial)( (no|nr|number|code))?").fullmatch
_IS_FLAG = re.compile(
    r"(.* )?(flags?|qc|qf|qn|qa|qualifier)( .*)?|.* (cd|quality code)|quality( code)?"
).fullmatch
_IS_UNCERTAINTY = re.compile(r".* uncert(ainty)?( code)?").fullmatch
_IS_COUNTER = re.compile(
    r"|unnamed 0|index|idx|row|record|rec|no|nr|n|sample|seq|obs|entry id|counter"
    r"|(sample|packet|frame) (index|counter|id|no|number)"
).fullmatch
_BY_NAME = "--columns takes them by name"
_REMARKS = {
    "switch": "Read on/off, true/false and the like as 1/0",
    "flagged": "Ignored flags after numbers, as in '1.5 p',",
    "bounded": "Read values such as '<1' as half their limit, and '>9' as their limit,",
}
_OVERRIDES = {
    "text": "--missing lists words that stand for gaps",
    "empty": "--missing none keeps codes",
    "fixed details of each name": "--names",
}


def wraps(counter: np.ndarray) -> bool:
    """Tell a counter that overflows from one that counts the rows of each run, and so ends at its top."""
    bottom, top = np.nanmin(counter), np.nanmax(counter)
    ends = counter[:-1][np.diff(counter) < 0]
    if not len(ends) or np.mean(ends == top) < 0.8 or (counter[0], counter[-1]) == (bottom, top):
        return False
    return len(ends) > 1 or top in (255, 65_535)


class ChannelReader:
    """Turns columns into channels, and keeps account of what it leaves out."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options = table, options
        self.left_out: dict[str, list[Hashable]] = defaultdict(list)
        self.remarks: dict[str, list[Hashable]] = defaultdict(list)
        self.strays: list[tuple[Hashable, int, int, int]] = []
        self.counter: np.ndarray | None = None

    def is_bookkeeping(self, k: int, times: pd.Index | None) -> bool:
        """Tell whether column k is a row counter, an identifier, a quality flag or the time over again."""
        column, name = self.table.columns[k], plain_name(self.table.names[k])
        if self.table.literal or self.table.label(k) in self.options.columns or column.dtype.kind in "mM":
            return False
        if restates_time(self.table, k, times):
            self.left_out["other forms of the time"].append(self.table.label(k))
            return True
        if self.table.names[k] in self.table.keys:
            self.left_out["partition keys"].append(self.table.label(k))
            return True
        if self.table.looks[k] != "number" or re.search(r"[.,]\d*[1-9]", str(column.iat[0])):
            return False
        parsed = parse_numbers(column, ".", False).values
        values = parsed[np.isfinite(parsed)]
        if len(values) < 2 or (values != np.rint(values)).any():
            return False
        moves = np.diff(values)
        by_one = max((moves == 1).mean(), (moves == -1).mean())
        ascends = (by_one > 0.8 or (moves > 0).all() and k == 0 and by_one > 0.3) and bool(_IS_COUNTER(name))
        labels = k == 0 and self.table.names[0] == "" and any(self.table.names)  # the index of a saved frame
        wrapping = by_one > 0.8 and wraps(values) and not names_time(name)
        if ascends or labels or wrapping or by_one > 0.99 and len(values) >= 5:
            role, self.counter = "row counters", parsed
        elif _IS_IDENTIFIER(name):
            role = "identifiers"
        elif _IS_UNCERTAINTY(name) or self._names_codes(name) and len(np.unique(values)) <= 12:
            role = "flags"
        else:
            return False
        self.left_out[role].append(self.table.label(k))
        return True

    def _names_codes(self, name: str) -> bool:
        """Tell whether a name is that of a flag, or of the source of another column: "wind source"."""
        subject, _, last = name.rpartition(" ")
        return bool(_IS_FLAG(name)) or last == "source" and subject in map(plain_name, self.table.names)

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
        for trait in _REMARKS:
            self.remarks[trait] += [name] * getattr(parsed, trait)
        return parsed.values

    def without_empty(self, block: Block) -> Block:
        """Return the block without its channels that never hold a number."""
        empty = [bool(np.isnan(column).all()) for column in block.values]
        self.left_out["empty"] += [name for name, gone in zip(block.names, empty, strict=True) if gone]
        return block.keep([not gone for gone in empty])

    def notes(self) -> list[str]:
        """Return the account in words."""
        notes = [
            f"Left out as {role}: {listing(names, 12)} ({_OVERRIDES.get(role, _BY_NAME)})."
            for role, names in self.left_out.items()
            if names
        ]
        notes += [
            f"{_REMARKS[k]} in {listing(names)} (--exclude)." for k, names in self.remarks.items() if names
        ]
        if self.strays:
            names, counts, _, _ = zip(*self.strays, strict=True)
            _, _, k, row = self.strays[0]
            notes.append(
                f"Took {counted(sum(counts), 'cell')} of text for missing values in "
                f"{listing(names)}, such as {listing([self.table.columns[k][row]])} "
                f"at {self.table.place(row).rpartition(', ')[2]} (--missing, --decimal)."
            )
        return notes
