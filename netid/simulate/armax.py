"""Random sparse ARMAX systems, after the case study of Chiuso and Pillonetto (2012)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netid.errors import InputError

_RADIUS = 0.95
_MAX_NORM = 10.0
_BURN_IN = 300


@dataclass(frozen=True)
class ArmaxCase:
    """Two records of one system, with the columns ``y``, ``u1``, ``u2``, ...

    ``filters`` is the true one-step predictor of ``y``, as [lag, source]; its error has variance 1.
    """

    train: pd.DataFrame
    """The record to fit."""
    test: pd.DataFrame
    """The record to score on."""
    parents: list[str]
    """The inputs that drive ``y``."""
    filters: pd.DataFrame


def armax(
    experiment: int = 1, *, inputs: int = 20, samples: int = 500, test_samples: int = 1040, seed: int = 0
) -> ArmaxCase:
    """Simulate an ARMAX system of order 1 to 30 that 1 to 10 of its inputs drive. The seed fixes the system.

    Experiment 1 has independent white inputs. In 2 they are low-pass, up to 0.8 of the Nyquist frequency
    for training and 0.9 for the test. In 3 each training input is the one before plus white noise of
    variance 0.04, while the test inputs are independent.

    Returns
    -------
    ArmaxCase
        A training record, a test record and the true predictor.

    References
    ----------
    Chiuso, A. and Pillonetto, G. (2012). A Bayesian approach to sparse dynamic network identification.
    Automatica 48(8), 1553-1565.
    """
    if experiment not in (1, 2, 3):
        raise InputError(f"experiment must be 1, 2 or 3; got {experiment!r}.")
    if min(inputs, samples, test_samples) < 1:
        raise InputError("inputs, samples and test_samples must each be at least 1.")
    rng = np.random.default_rng(seed)
    dynamics = _dynamics(int(rng.integers(1, 31)), rng)
    output, gain = rng.standard_normal((2, len(dynamics)))
    active = np.sort(rng.choice(inputs, rng.integers(1, min(10, inputs) + 1), replace=False))
    entries = np.zeros((len(dynamics), inputs))
    entries[:, active] = rng.standard_normal((len(dynamics), len(active)))

    while True:
        predictor = dynamics - np.outer(gain, output)
        if np.abs(np.linalg.eigvals(predictor)).max() < _RADIUS:
            responses = _responses(predictor, np.column_stack([gain, entries]), output)
            if np.linalg.norm(responses[:, 0]) <= _MAX_NORM:
                break
        gain *= 0.8
    shrink = _MAX_NORM / np.maximum(np.linalg.norm(responses, axis=0), _MAX_NORM)
    entries, names = entries * shrink[1:], ["y", *(f"u{i + 1}" for i in range(inputs))]

    def record(rows: int, training: bool) -> pd.DataFrame:
        u = _inputs(experiment, training, (_BURN_IN + rows, inputs), rng)
        y = rng.standard_normal(len(u))
        state = np.zeros(len(dynamics))
        for t, push in enumerate(u @ entries.T + np.outer(y, gain)):
            y[t] += output @ state
            state = dynamics @ state + push
        return pd.DataFrame(np.column_stack([y, u])[_BURN_IN:], columns=names)

    filters = pd.DataFrame(responses * shrink, pd.RangeIndex(1, len(responses) + 1, name="lag"), names)
    train, test = record(samples, training=True), record(test_samples, training=False)
    return ArmaxCase(train, test.set_axis(test.index + samples), [names[i + 1] for i in active], filters)


def _dynamics(order: int, rng: np.random.Generator) -> np.ndarray:
    """A block-diagonal state matrix: real poles and, as often where two places remain, rotations."""
    matrix, at = np.zeros((order, order)), 0
    while at < order:
        modulus = rng.uniform(0, _RADIUS)
        if order - at >= 2 and rng.random() < 0.5:
            pole = modulus * np.exp(1j * rng.uniform(0, np.pi))
            matrix[at : at + 2, at : at + 2] = [[pole.real, -pole.imag], [pole.imag, pole.real]]
            at += 2
        else:
            matrix[at, at] = modulus * rng.choice([-1, 1])
            at += 1
    return matrix


def _responses(dynamics: np.ndarray, entries: np.ndarray, output: np.ndarray) -> np.ndarray:
    rows = [output]
    for _ in range(_BURN_IN - 1):
        rows.append(rows[-1] @ dynamics)
    return np.array(rows) @ entries


def _inputs(experiment: int, training: bool, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    white = rng.standard_normal(shape)
    if experiment == 2:
        from scipy.signal import butter, sosfilt

        smooth = sosfilt(butter(8, 0.8 if training else 0.9, output="sos"), white, axis=0)
        return smooth / smooth.std(axis=0)
    if experiment == 3 and training:
        white[:, 1:] *= 0.2
        return white.cumsum(axis=1)
    return white
