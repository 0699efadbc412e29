"""Records from plants and markets, each with a shape of its own: steps, events, twins, or no link at all."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from netid.simulate.scenarios import chains, events, plants, sensors, unlinked
from netid.simulate.simulation import Simulation, require, require_kind

_LEAST_CHANNELS = 4  # the named channels of every kind fit in so many
_LEAST_SAMPLES = 400  # and so do its steps, pulses and periods

_KINDS: dict[str, tuple[Callable[[Generator, int, int], Simulation], int, int]] = {  # with channels, samples
    "step_test": (plants.step_test, 4, 1000),
    "repeated_excitation": (plants.repeated_excitation, 4, 2032),
    "set_point_loop": (plants.set_point_loop, 4, 2900),
    "resonances": (plants.resonances, 6, 4000),
    "sticky_valve": (plants.sticky_valve, 5, 1800),
    "inputs_under_drift": (plants.inputs_under_drift, 9, 1250),
    "few_events": (partial(events.pulses, count=4, delay=2), 4, 3000),
    "late_events": (partial(events.pulses, count=20, delay=40), 4, 3000),
    "rare_events": (events.rare_events, 3, 600),
    "rare_counts": (events.rare_counts, 8, 10_000),
    "administered_price": (events.administered_price, 2, 160),
    "twin_sensors": (partial(sensors.twins, noise=0.01), 5, 2000),
    "loose_twins": (partial(sensors.twins, noise=0.3), 5, 2000),
    "local_driver": (sensors.local_driver, 10, 2000),
    "nearly_exact": (chains.nearly_exact, 6, 1950),
    "twice_integrated": (chains.twice_integrated, 4, 600),
    "noisy_chain": (chains.noisy_chain, 8, 3000),
    "short_pair": (partial(chains.pair, size=0.3), 2, 80),
    "short_pair_unlinked": (partial(chains.pair, size=0.0), 2, 80),
    "standby_pump": (unlinked.standby_pump, 4, 8760),
    "operating_modes": (unlinked.operating_modes, 8, 3000),
    "one_slow_factor": (unlinked.one_slow_factor, 15, 523),
    "held_analysers": (unlinked.held_analysers, 6, 960),
    "short_runs_own_levels": (unlinked.short_runs_own_levels, 4, 1200),
    "short_rounded_wide": (unlinked.short_rounded_wide, 250, 17),
}
SCENARIOS = tuple(_KINDS)


def scenario(
    kind: str, *, seed: int = 0, channels: int | None = None, samples: int | None = None
) -> Simulation:
    """Simulate a small plant or market of this `kind`, one of `SCENARIOS`.

    Each kind has a default size of its own.
    More channels lengthen a chain or a bank of sensors; in the other kinds they are linked to nothing.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require_kind(kind, SCENARIOS)
    make, usual_channels, usual_samples = _KINDS[kind]
    channels = usual_channels if channels is None else channels
    samples = usual_samples if samples is None else samples
    require(
        channels=(channels, min(usual_channels, _LEAST_CHANNELS)),
        samples=(samples, min(usual_samples // 2, _LEAST_SAMPLES)),
    )
    return make(np.random.default_rng(seed), channels, samples)
