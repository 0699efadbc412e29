"""Allowing for unmeasured drivers, which make every channel a proxy for every other.

They show as shocks that the residuals of a plain search share. A measured hub or a dense network
leaves none, since its links explain what it shares.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import lgamma

import numpy as np

from netid.network.components import leading, shared_directions, unit_rows
from netid.nodes.precision import own_innovations
from netid.nodes.task import Background, Selection
from netid.preparation.prepared import Prepared
from netid.regression.lags import Design

_PENALTY = 3.4  # log-odds for each unit of log(1 + the log likelihood ratio of the diffuse background)
_MARGIN = 4.0  # nats a channel
_NEEDED = 15.0  # nats; a background that one channel gains so much by is real
_CEILING = 2.0  # on a diffuse lambda, in medians over the network
_TIE_CLASSES = (0.5, 0.75, 0.88, 0.94)  # quantiles
_DIFFUSE_LAGS, _DIFFUSE_DECAY, _DIFFUSE_RANK = 4, 0.6, 128
_CROWD, _CROWDING = 3, 0.3  # the background is diffuse if channels have this many parents beyond so many


def find_background(prepared: Prepared, selections: Sequence[Selection]) -> Background:
    """Stand-ins for unmeasured drivers, once the residuals of a plain search have shown shared shocks.

    The principal components of the channels' innovations compete with the channels in each regression.
    Where the plain graph is crowded too, an edge must also stand out from a little of every channel's past.
    """
    own = np.zeros(prepared.values.shape, np.float32)
    for selection in selections:
        own[selection.target] = own_innovations(prepared.values[selection.target]) * prepared.measured(
            selection.target
        )
    rows = unit_rows([own[selection.target] for selection in selections])
    values, vectors = shared_directions(rows)
    factors = (vectors * np.sqrt(rows.shape[1] / values)).T.astype(np.float32) @ rows
    if len(values):  # a slow driver hardly shows in innovations
        slow = vectors[:, 0].astype(np.float32) @ unit_rows(
            [prepared.values[selection.target] for selection in selections]
        )
        factors = np.vstack([factors, slow / slow.std()])
    if (
        np.mean(
            [max(len(selection.parents) - min(_CROWD, len(selections) / 4), 0) for selection in selections]
        )
        < _CROWDING
    ):
        return Background(factors)
    return Background(factors, _diffuse(prepared, [selection.target for selection in selections]), own)


def _diffuse(prepared: Prepared, channels: Sequence[int]) -> np.ndarray:
    """The leading components of all channels' recent past: one lambda on them is one on every source."""
    lags, rows = (
        min(_DIFFUSE_LAGS, min(run.stop - run.start for run in prepared.runs) // 10 + 1),
        prepared.values.shape[1],
    )
    design = Design([prepared.values[channel] for channel in channels], lags)
    sizes = np.tile(_DIFFUSE_DECAY ** (np.arange(lags, dtype=np.float32) / 2), len(channels))[:, None]
    past = np.empty((len(sizes), rows), np.float32)
    for part, block in design.stretches(dtype=np.float32):
        past[:, part] = block * sizes
    return leading(past, _DIFFUSE_RANK)[1][:, -_DIFFUSE_RANK:].T.astype(np.float32) @ past


def explains_worse(diffuse: Sequence[Selection], plain: Sequence[Selection]) -> bool:
    """Whether the plain graph is clearly the likelier: a dense, real network whose channels share shocks."""
    rows = np.array([selection.rows for selection in plain])
    losses = rows * np.array([one.cost - other.cost for one, other in zip(diffuse, plain, strict=True)])
    pairs = len(plain) * (len(plain) - 1)

    def choices(selections: Sequence[Selection]) -> float:
        links = sum(len(selection.parents) for selection in selections)
        return lgamma(pairs + 1) - lgamma(links + 1) - lgamma(pairs - links + 1)

    overall = losses.sum() + choices(diffuse) - choices(plain)
    return bool(overall > _MARGIN * len(plain) and np.quantile(losses, 0.01, method="lower") > -_NEEDED)


def with_innovations(background: Background, selections: Sequence[Selection]) -> Background:
    """The background, with each channel's innovations taken from its latest model."""
    if background.innovations is None:
        return background
    innovations = background.innovations.copy()
    for selection in selections:
        if selection.innovations is not None:
            innovations[selection.target] = selection.innovations
    sizes = [selection.diffuse_lambda for selection in selections if selection.diffuse_lambda]
    return replace(
        background, innovations=innovations, ceiling=_CEILING * float(np.median(sizes)) if sizes else np.inf
    )


def reweigh(odds: np.ndarray, selections: Sequence[Selection]) -> np.ndarray:
    """The log-odds [source, target] among these targets, under a diffuse background.

    The more is unmeasured, the more a link must show. And an effect that is partly faster than a sample
    also ties the shocks of its two ends, so EM learns a prior for each class of partial correlation.
    """
    breadth = min(np.log(len(selections)) / np.log(30), 1) ** 1.5  # few sources make few stand-ins
    odds = (
        odds - _PENALTY * breadth * np.log1p([selection.diffuse_log_ratio for selection in selections]).mean()
    )
    rows, judged = unit_rows([selection.residuals for selection in selections]), ~np.isnan(odds)
    precision = np.linalg.inv((rows @ rows.T).astype(float) + 0.05 * np.eye(len(rows)))
    ties = (
        np.abs(precision + precision.T)[judged]
        / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))[judged]
    )
    classes = np.digitize(ties, np.quantile(ties, _TIE_CLASSES, method="lower") * (1 + 1e-9))
    ratios, lift = np.exp(np.clip(odds[judged], -30, 30)), np.ones(len(_TIE_CLASSES) + 1)
    sizes = np.bincount(classes, minlength=len(lift))
    for _ in range(15):
        linked = 1 - 1 / (1 + ratios * lift[classes])
        overall = np.clip(linked.mean(), 1e-9, 0.9)
        shares = np.minimum((np.bincount(classes, linked, len(lift)) + 1) / (sizes + 1 / overall), 0.95)
        lift = shares / (1 - shares) * (1 - overall) / overall
    odds[judged] += np.log(lift)[classes]
    return odds
