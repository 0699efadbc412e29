"""Allowing for unmeasured drivers, which make every channel a proxy for every other.

They show as shocks that the residuals of a plain search share. A measured hub or a dense network
leaves none, since its links explain what it shares.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import lgamma

import numpy as np

from netid.network.components import leading, shared_directions, unit_rows
from netid.nodes.design import Design
from netid.nodes.task import Background, Finding
from netid.nodes.weights import innovations
from netid.preparation.prepare import Prepared

NEWS_LAGS = 3
_TOLL = 3.4  # log-odds for each unit of log(1 + the drop of the diffuse background)
_MARGIN = 4.0  # nats a channel
_NEEDED = 15.0  # nats; a background that one channel gains so much by is real
_CEILING = 2.0  # on a diffuse lambda, in medians over the network
_TIE_CLASSES = (0.5, 0.75, 0.88, 0.94)  # quantiles
_DIFFUSE_LAGS, _DIFFUSE_DECAY, _DIFFUSE_RANK = 4, 0.6, 128
_CROWD, _CROWDING = 3, 0.3  # the background is diffuse if channels have this many parents beyond so many


def find_background(prepared: Prepared, findings: Sequence[Finding]) -> Background:
    """Stand-ins for unmeasured drivers, once the residuals of a plain search have shown shared shocks.

    The principal components of the channels' innovations compete with the channels in each regression.
    Where the plain graph is crowded too, an edge must also stand out from a little of every channel's past.
    """
    own = np.zeros(prepared.values.shape, np.float32)
    for finding in findings:
        own[finding.target] = innovations(prepared.values[finding.target]) * prepared.measured(finding.target)
    rows = unit_rows([own[finding.target] for finding in findings])
    values, vectors = shared_directions(rows)
    factors = (vectors * np.sqrt(rows.shape[1] / values)).T.astype(np.float32) @ rows
    if len(values):  # a slow driver hardly shows in innovations
        slow = vectors[:, 0].astype(np.float32) @ unit_rows(
            [prepared.values[finding.target] for finding in findings]
        )
        factors = np.vstack([factors, slow / slow.std()])
    if (
        np.mean([max(len(finding.parents) - min(_CROWD, len(findings) / 4), 0) for finding in findings])
        < _CROWDING
    ):
        return Background(factors)
    return Background(factors, _diffuse(prepared, [finding.target for finding in findings]), own)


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


def explains_worse(diffuse: Sequence[Finding], plain: Sequence[Finding]) -> bool:
    """Whether the plain graph is clearly the likelier: a dense, real network whose channels share shocks."""
    rows = np.array([np.count_nonzero(finding.residuals) for finding in plain])
    losses = rows * np.array([one.cost - other.cost for one, other in zip(diffuse, plain, strict=True)])
    pairs = len(plain) * (len(plain) - 1)

    def choices(findings: Sequence[Finding]) -> float:
        links = sum(len(finding.parents) for finding in findings)
        return lgamma(pairs + 1) - lgamma(links + 1) - lgamma(pairs - links + 1)

    overall = losses.sum() + choices(diffuse) - choices(plain)
    return bool(overall > _MARGIN * len(plain) and np.quantile(losses, 0.01, method="lower") > -_NEEDED)


def with_news(background: Background, findings: Sequence[Finding]) -> Background:
    """The background, with each channel's news taken from its latest model."""
    if background.news is None:
        return background
    news = background.news.copy()
    for finding in findings:
        if finding.news is not None:
            news[finding.target] = finding.news
    sizes = [finding.diffuse_lambda for finding in findings if finding.diffuse_lambda]
    return replace(background, news=news, ceiling=_CEILING * float(np.median(sizes)) if sizes else np.inf)


def reweigh(odds: np.ndarray, findings: Sequence[Finding]) -> np.ndarray:
    """The log-odds [source, target] among these targets, under a diffuse background.

    The more is unmeasured, the more a link must show. And an effect that is partly faster than a sample
    also ties the shocks of its two ends, so EM learns a prior for each class of partial correlation.
    """
    breadth = min(np.log(len(findings)) / np.log(30), 1) ** 1.5  # few sources make few stand-ins
    odds = odds - _TOLL * breadth * np.log1p([finding.diffuse_drop for finding in findings]).mean()
    rows, judged = unit_rows([finding.residuals for finding in findings]), ~np.isnan(odds)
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
