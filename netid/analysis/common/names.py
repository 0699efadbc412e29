"""Channel names in options, tables and messages, and the check that new data suits a model."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from math import isclose
from typing import Any

import pandas as pd

from netid.errors import InputError
from netid.network.knowledge import matching
from netid.network.result import Network
from netid.records import Record, as_record, describe_step
from netid.wording import first_few


def labels(names: Sequence[Hashable], title: str | None = None) -> pd.Index:
    """Names as an index of one level, also if they are tuples."""
    return pd.Index(list(names), name=title, tupleize_cols=False)


def places(names: Sequence[Hashable], given: Any, option: str) -> list[int]:
    """The places of the one or several channels that an option names or matches, each once."""
    single = (
        isinstance(given, str) or not isinstance(given, Iterable) or (type(given) is tuple and given in names)
    )
    found = list(dict.fromkeys(matching(names, [given] if single else given, option)))
    if not found:
        raise InputError(f"{option} names no channel. Name at least one, or leave it out.")
    return found


def listed(names: Sequence[Hashable]) -> str:
    return first_few([repr(name) for name in names], 6)


def with_channels(
    record: Record, names: Sequence[Hashable], optional: Sequence[Hashable] = ()
) -> pd.DataFrame:
    """These columns of a record, matched by the text of their names. Absent optional ones are empty."""
    if not set(map(str, names)) <= set(map(str, record.frame.columns)):
        record = as_record(record)  # price bars, of which a fit takes the closes
    frame = record.frame.set_axis([str(name) for name in record.frame.columns], axis=1)
    if absent := [name for name in names if str(name) not in frame.columns and name not in optional]:
        raise InputError(f"The data lacks {listed(absent)}. Add what is missing; an empty column will do.")
    return frame.reindex(columns=[str(name) for name in names]).set_axis(labels(names), axis=1)


def matching_record(network: Network, data: Any) -> Record:
    """The network's channels of the data, in its order. Those that it set aside may be absent."""
    record = as_record(data, all_fields=True)
    require_step(record, network.step)
    aside = [name for name, transform in network.transforms.items() if transform.set_aside]
    frame = with_channels(record, network.channels, aside)
    dated = isinstance(frame.index, pd.DatetimeIndex) and network.clock.dated
    return replace(record, frame=frame, step=network.step if dated else record.step)


def fitted_end(network: Network) -> int:
    """The position after the last row that a network was fitted to."""
    return int(max(network.clock.anchors[-1] + 1, network.rows))


def require_step(record: Record, step: Any) -> None:
    """Refuse data whose rows are further apart, or closer, than those that a model was fitted to."""
    steps = (record.step, step)
    if None in steps or isinstance(record.step, float) != isinstance(step, float) or len(record.frame) < 3:
        return
    tuesday = pd.Timestamp("2001-01-02")  # from which a trading day is a day: few rows cannot tell them apart
    first, second = (s if isinstance(s, float) else (tuesday + s - tuesday).total_seconds() for s in steps)
    if not isclose(first, second, rel_tol=0.1):
        raise InputError(
            f"The data has a step of {describe_step(record.step)}, but the model was fitted at "
            f"{describe_step(step)}. Resample the data (step=, --step), or fit a model to it."
        )
