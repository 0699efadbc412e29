"""A reading in words, and the times that would follow it."""

import pandas as pd

from netid.records.record import Record
from netid.records.steps import describe_step
from netid.wording import counted


def describe(record: Record, short: bool = False) -> str:
    """Return what was read, dropped and assumed; unless `short`, with a line for each channel."""
    frame = record.frame
    size = f"{counted(frame.shape[1], 'channel')}, {counted(len(frame), 'row')}"
    if len(record.runs) > 1:
        size += f" in {len(record.runs):,} runs"
    size += f", {_percent(frame.isna().to_numpy().mean())} missing"
    timed = record.step is not None and not isinstance(frame.index, pd.RangeIndex)
    span = " to ".join(pd.Index([frame.index.min(), frame.index.max()]).astype(str)) if timed else ""
    notes = [f"- {note}" for note in record.notes]
    if short:
        pace = f"{span}, step {describe_step(record.step)}" if timed else "no time column"
        lines = [f"Read {size}; {pace}.", *notes]
    else:
        name = "the first column" if frame.index.name is None else repr(frame.index.name)
        lines = [
            *(f"File   {path}" for path in record.sources),
            f"Size   {size}",
            f"Time   {name if timed else 'none: rows are taken in order'} (--time)",
            f"Step   {describe_step(record.step)} (--step)",
            *([f"Span   {span}"] if timed else []),
            "",
            *_channel_table(frame),
            *(["", "Dropped or assumed", *notes] if notes else []),
        ]
    return "\n".join(map(_printable, lines))


def future_index(record: Record, steps: int) -> pd.Index:
    """Return the times of the `steps` rows that would follow the last. Market holidays are not foreseen."""
    index, step = record.frame.index, record.step
    if not isinstance(index, pd.DatetimeIndex):
        if not isinstance(step, float) or isinstance(index, pd.RangeIndex):
            step = index.step if isinstance(index, pd.RangeIndex) else 1
        elif index.dtype.kind == "i" and step.is_integer():
            step = int(step)
    elif isinstance(step, pd.Timedelta) and step.days and step == pd.Timedelta(days=step.days):
        step = pd.DateOffset(days=step.days)  # the same time of day, also after the clocks change
    assert step is not None
    future = pd.Index([index[-1] + step * k for k in range(1, steps + 1)], name=index.name)
    if isinstance(index, pd.DatetimeIndex) and steps and (future.as_unit(index.unit) == future).all():
        return future.as_unit(index.unit)  # for pandas 2, the same times in other units are other labels
    return future


def _channel_table(frame: pd.DataFrame) -> list[str]:
    names = [_printable(str(name)) for name in frame.columns]
    width = min(60, max(len("Channel"), *map(len, names)))
    lines = [f"{'Channel':<{width}} {'Values':>10} {'Min':>12} {'Max':>12} {'Missing':>8}"]
    for name, count, low, high in zip(names, frame.count(), frame.min(), frame.max(), strict=True):
        remark = "  constant" if low == high else ""
        share = _percent(1 - count / len(frame))
        lines.append(f"{name:<{width}} {count:>10,} {low:>12.6g} {high:>12.6g} {share:>8}{remark}")
    return lines


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def _printable(text: str) -> str:
    """Spell out control characters, so that a name in a file cannot steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
