"""Whether a channel gets a logarithm, and what the user chose instead of netid."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from netid.errors import InputError
from netid.preparation.channel import MIN_ROWS, Channel, is_meter
from netid.preparation.mask import is_discrete
from netid.preparation.persistence import WANDERING, is_white, log_helps, memory
from netid.preparation.spikes import find_spikes

_SOME = 0.2  # if this share of the prices in a record ask for a logarithm, the others only lack the range


def with_logarithms(
    channels: Sequence[Channel], chosen: Mapping[int, str], names: Sequence[str]
) -> list[Channel]:
    """``chosen`` has the user's "level", "log", "diff" or "log-diff" for some channels."""
    wishes = np.array([_wishes(channel) for channel in channels])
    wanted, prices = wishes.T
    if prices.any() and wanted[prices].mean() >= _SOME:
        wanted |= prices
    result = []
    for place, channel in enumerate(channels):
        choice = None if channel.transform.set_aside else chosen.get(place)
        log = choice.startswith("log") if choice else bool(wanted[place])
        if log and np.nanmin(channel.series) <= 0:
            raise InputError(
                f"{names[place]!r} has values of 0 or less, so it has no logarithm. Choose 'level' or 'diff'."
            )
        transform = replace(channel.transform, log=log)
        result.append(
            replace(channel, transform=transform, differences=choice.endswith("diff") if choice else None)
        )
    return result


def _wishes(channel: Channel) -> tuple[bool, bool]:
    """Whether a channel's steps are likelier after a logarithm, and whether it looks like a price."""
    series = channel.series
    if channel.transform.set_aside or np.nanmin(series) <= 0:
        return False, False
    calm = np.delete(series, find_spikes(series))
    calm = calm[~np.isnan(calm)]
    if len(calm) < MIN_ROWS or is_discrete(calm) or is_meter(np.diff(calm)):
        return False, False
    return log_helps(calm), is_white(np.diff(np.log(calm))) and memory(calm) > WANDERING
