"""What the probabilities and `fdr` promise, on networks for which the model is right.

The pairs of one network are not independent, so each check takes a mean over networks, and allows it the
error that their spread shows. A method that keeps its promises fails a check on about one set of seeds
in a thousand.
"""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from scipy import special, stats

import netid
from netid import simulate

NETWORKS = 30
RATES = (0.01, 0.05, 0.2)
ERRORS = stats.t.isf(0.001, NETWORKS - 1)  # standard errors that chance is allowed
MISCALIBRATION = 0.05  # the links' sizes are not drawn from netid's prior, so probabilities are not exact


@pytest.fixture(scope="module")
def cases():
    """Short records, so that many links are too weak to be certain of."""
    return [simulate.one_lag(seed=seed, channels=15, samples=300) for seed in range(NETWORKS)]


@pytest.fixture(scope="module")
def fits(cases):
    return {fdr: [netid.infer(case.frame, fdr=fdr, jobs=1) for case in cases] for fdr in RATES}


@pytest.mark.parametrize(("low", "high"), [(0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, np.inf)])
def test_pairs_are_linked_as_often_as_their_probabilities_say(cases, fits, low, high):
    probability = special.expit([network.evidence.to_numpy() for network in fits[0.05]])
    linked = np.array([nx.to_numpy_array(case.truth) for case in cases])
    band = (probability >= low) & (probability < high)
    counts, excess = band.sum(axis=(1, 2)), np.sum(probability - linked, axis=(1, 2), where=band)
    assert counts.sum() >= NETWORKS, "too few pairs have such a probability to judge it"
    bias = excess.sum() / counts.sum()
    error = stats.sem(excess - bias * counts) / counts.mean()  # of a ratio, by the delta method
    assert abs(bias) <= MISCALIBRATION + ERRORS * error


@pytest.mark.parametrize("fdr", RATES)
def test_the_share_of_false_edges_stays_within_fdr(cases, fits, fdr):
    scores = [simulate.score(fit.graph, case.truth) for fit, case in zip(fits[fdr], cases, strict=True)]
    shares = [each.false_share for each in scores]
    assert np.mean(shares) <= fdr + ERRORS * stats.sem(shares)
    assert sum(each.found for each in scores) > sum(each.missed for each in scores)  # not by saying nothing


@pytest.mark.parametrize(("strict", "lenient"), list(pairwise(RATES)))
def test_a_larger_fdr_gives_more_edges(fits, strict, lenient):
    added = [len(b.edges) - len(a.edges) for a, b in zip(fits[strict], fits[lenient], strict=True)]
    assert min(added) >= 0 and sum(added) > 0
