"""Links that are carried by steps, set points, repeated inputs and oscillations."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from netid.simulate.linear import WARM_UP
from netid.simulate.scenarios.signals import among_bystanders, disturbance, first_order, staircase
from netid.simulate.simulation import Simulation, labelled


def step_test(rng: Generator, channels: int, samples: int) -> Simulation:
    """u moves in eight steps, and y follows through a first-order lag. Both sensors are a little noisy."""
    u = staircase(rng, samples, rng.uniform(20, 70, 9))
    y = first_order(u - u[0], rng.uniform(0.75, 0.85), delay=2) / u.std()
    named = {"u": u + rng.normal(0, 0.1, samples), "y": y + rng.normal(0, 0.05, samples)}
    return among_bystanders(rng, channels, named, [("u", "y")])


def repeated_excitation(rng: Generator, channels: int, samples: int) -> Simulation:
    """u is a random binary sequence that repeats every 127 rows, and y a noisy first-order lag of it."""
    u = np.resize(rng.choice([-1.0, 1.0], 127), samples)
    y = first_order(u, rng.uniform(0.75, 0.85), delay=2) + rng.normal(0, 0.1, samples)
    return among_bystanders(rng, channels, {"u": u, "y": y}, [("u", "y")])


def set_point_loop(rng: Generator, channels: int, samples: int) -> Simulation:
    """A PI controller sets op so that pv follows sp through 15 levels. The controller has no noise."""
    sp = staircase(rng, samples, rng.uniform(2, 8, 15).round(1))
    pole, gain = rng.uniform(0.88, 0.92), rng.uniform(1.3, 1.7)
    op, pv = np.full((2, samples), sp[0])
    state = integral = sp[0]
    for t in range(2, samples):
        error = sp[t - 1] - pv[t - 1]
        integral += 0.1 * gain * error
        op[t] = gain * error + integral
        state = pole * state + (1 - pole) * op[t - 2] + rng.normal(0, 0.045)
        pv[t] = state + rng.normal(0, 0.025)
    named = {"sp": sp, "op": op.round(4), "pv": pv.round(4)}
    return among_bystanders(rng, channels, named, [("sp", "op"), ("pv", "op"), ("op", "pv")])


def resonances(rng: Generator, channels: int, samples: int) -> Simulation:
    """A row of lightly damped masses, joined by springs to each other and to a wall at either end."""
    springs, damping = rng.uniform(0.08, 0.1, channels + 1), rng.uniform(0.012, 0.02)
    x = np.zeros((samples + 1, channels + 2))  # the walls are the first and last columns
    for t, force in enumerate(rng.normal(0, 0.28, (samples - 1, channels)), start=2):
        velocity = (1 - damping) * (x[t - 1] - x[t - 2])[1:-1] + np.diff(springs * np.diff(x[t - 1])) + force
        x[t, 1:-1] = x[t - 1, 1:-1] + velocity
    neighbours = list(pairwise(range(channels)))
    measured = x[1:, 1:-1] + rng.normal(0, 0.01, (samples, channels))
    return labelled(measured, neighbours + [(b, a) for a, b in neighbours])


def sticky_valve(rng: Generator, channels: int, samples: int) -> Simulation:
    """A valve moves only once op is far from it, so integral control oscillates. t1, t2, ... follow flow."""
    rows, band, gain = WARM_UP + samples, rng.uniform(0.9, 1.1), rng.uniform(0.09, 0.11)
    op, flow = rng.normal(0, 0.01, (2, rows))
    valve = 0.0
    for t in range(1, rows):
        if abs(op[t - 1] - valve) > band:
            valve += np.copysign(band, op[t - 1] - valve)
        op[t] += op[t - 1] + gain * (band / 2 - flow[t - 1])
        flow[t] += 0.7 * flow[t - 1] + 0.3 * valve
    series = [op, flow]
    for _ in range(channels - 2):
        series.append(first_order(series[-1], 0.8, delay=5) + disturbance(rng, rows, 0.8, 0.01))
    names = ["op", "flow", *(f"t{k}" for k in range(1, channels - 1))]
    return labelled(np.column_stack(series)[WARM_UP:], [(1, 0), *pairwise(range(channels))], names=names)


def inputs_under_drift(rng: Generator, channels: int, samples: int) -> Simulation:
    """Three random binary inputs reach every sensor. An unmeasured drift, three times as large, does too."""
    sensors = channels - 3
    inputs = rng.choice([-1.0, 1.0], (WARM_UP + samples, 3))
    fast = first_order(inputs, rng.uniform(0.7, 0.8), delay=1)
    spread = 0.35 * fast + 0.65 * first_order(inputs, rng.uniform(0.7, 0.8), delay=2)
    responses = np.column_stack([1.5 * spread[:, 0], -1.5 * spread[:, 1], fast[:, 2]])[WARM_UP:]
    values = responses @ rng.uniform(0.8, 1.2, (3, sensors)) + rng.normal(0, 0.02, (samples, sensors))
    values += np.outer(disturbance(rng, samples, 0.97, 0.35), rng.uniform(0.7, 1.4, sensors))
    names = ["u1", "u2", "u3", *(f"T{k}" for k in range(sensors))]
    pairs = [(source, target) for source in range(3) for target in range(3, channels)]
    return labelled(np.hstack([inputs[WARM_UP:], values]), pairs, names=names)
