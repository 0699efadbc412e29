"""Each channel's series: as measured, as predicted, what was removed, and what was left."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from netid.network.knowledge import chosen_transforms
from netid.network.result import Network
from netid.output.report.packing import Thinning
from netid.output.report.removed import FALSE_VALUES, masked_rows, removed_parts
from netid.plot.display import measured
from netid.preparation.transform import Transform
from netid.records import Record


def pack_series(network: Network, record: Record, room: int) -> dict[str, Any]:
    """All channels' curves, in about ``room`` bytes."""
    thin = Thinning(record, sum(map(_most_curves, network.transforms.values())), room)
    positions = network.clock.positions(record)
    transforms = chosen_transforms(network.channels, network.settings.transform)
    chosen = {place: choice.endswith("diff") for place, choice in transforms.items()}
    with np.errstate(over="ignore", invalid="ignore"):  # what overflows is not drawn
        channels = [
            _curves(network, record, name, positions, chosen.get(place), thin)
            for place, name in enumerate(network.channels)
        ]
    return thin.axis() | {"channels": channels}


def _altered(transform: Transform) -> bool:
    return bool(transform.removed or transform.differenced or transform.log)


def _most_curves(transform: Transform) -> int:
    """Measured and predicted; if altered, also prepared, and its baseline or its predicted change."""
    return 2 + 2 * _altered(transform) + len(transform.removed) + len(transform.masked)


def _curves(
    network: Network,
    record: Record,
    name: Hashable,
    positions: np.ndarray,
    differences: bool | None,
    thin: Thinning,
) -> dict[str, Any]:
    node, read = network[name], record.frame[name].to_numpy()
    transform = node.transforms[0]
    masks = masked_rows(read, transform, record, network.clock, differences)
    values = measured(record, name, transform)
    for reason in masks.keys() & FALSE_VALUES:
        values[masks[reason]] = np.nan
    known = ~np.isnan(values)
    inside = np.maximum.accumulate(known) & np.maximum.accumulate(known[::-1])[::-1]
    curves: dict[str, Any] = {
        "measured": thin(values),
        "masked": {reason: thin(np.where(mask, read, np.nan)) for reason, mask in masks.items()},
    }
    predicted = None
    if node.diagnostics.rows and not node.volatility:
        predicted = np.where(known, node.predict(record).to_numpy(), np.nan)
        curves["predicted"] = thin(predicted)
    if transform.removed and inside.any():
        parts = removed_parts(transform, positions)
        curves["parts"] = {
            label: thin(np.where(inside, part - part[inside].mean(), np.nan)) for label, part in parts.items()
        }
        shifts = [shift for baseline in transform.baselines for shift in baseline.shifts]
        curves["shifts"] = thin.times(np.flatnonzero(np.isin(positions, shifts) & inside))
        if not transform.differenced:
            baseline = transform.restore(np.full(len(values), transform.center), positions)
            curves["baseline"] = thin(np.where(inside, baseline, np.nan))
    if _altered(transform):
        prepared = transform.apply(values, positions)
        prepared[[run.start for run in record.runs] if transform.differenced else []] = np.nan
        for mask in masks.values():
            prepared[mask] = np.nan
        curves["prepared"] = thin(prepared)
        if transform.differenced and predicted is not None:
            errors = transform.level(values, positions) - transform.level(predicted, positions)
            curves["predicted_change"] = thin(prepared - errors)
    return curves
