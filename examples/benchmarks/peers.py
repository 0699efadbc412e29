"""The methods that netid is compared with: PCMCI, PCMCI+, VARLiNGAM, a VAR with F-tests, and a group lasso.

Each takes standardised runs [time, channel] and a horizon, and returns two matrices [source, target]:
whether a pair is an edge, and a score that ranks the pairs.
"""

import functools
import hashlib
from importlib.metadata import version
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import linalg, stats

LEVEL = 0.05  # of PCMCI's condition selection, and of Benjamini-Hochberg
PENALTIES = (1, 0.05, 15)  # geometric, as shares of the least penalty that gives an empty model
Runs = list[np.ndarray]
Result = tuple[np.ndarray, np.ndarray]


def _tigramite(runs: Runs):
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    data = (
        DataFrame(runs[0]) if len(runs) == 1 else DataFrame(dict(enumerate(runs)), analysis_mode="multiple")
    )
    return PCMCI(data, ParCorr())


def pcmci(runs: Runs, lags: int) -> Result:
    """Tigramite's PCMCI with ParCorr. A pair is an edge if any of its lags passes Benjamini-Hochberg."""
    result = _tigramite(runs).run_pcmci(tau_min=1, tau_max=lags, pc_alpha=LEVEL, fdr_method="fdr_bh")
    return result["p_matrix"][..., 1:].min(axis=2) <= LEVEL, np.abs(result["val_matrix"][..., 1:]).max(axis=2)


def pcmci_plus(runs: Runs, lags: int) -> Result:
    """Tigramite's PCMCI+ with ParCorr. A link must also pass Benjamini-Hochberg over all pairs and lags.

    A link at lag 0 that is left without a direction is an edge each way.
    """
    result = _tigramite(runs).run_pcmciplus(tau_min=0, tau_max=lags, pc_alpha=LEVEL)
    tested, passing = np.ones(result["graph"].shape, bool), np.zeros(result["graph"].shape, bool)
    tested[..., 0] = np.triu(tested[..., 0], 1)
    passing[tested] = stats.false_discovery_control(result["p_matrix"][tested]) <= LEVEL
    passing[..., 0] |= passing[..., 0].T
    links = passing & np.isin(result["graph"], ["-->", "o-o", "x-x"])
    return links.any(axis=2), np.abs(result["val_matrix"]).max(axis=2)


def var_lingam(runs: Runs, lags: int) -> Result:
    """lingam's VARLiNGAM with its defaults: the order by BIC, and pruning by the adaptive lasso."""
    from lingam import VARLiNGAM

    sizes = np.abs(VARLiNGAM(lags=lags).fit(np.vstack(runs)).adjacency_matrices_).max(axis=0).T
    return sizes > 0, sizes


def var_f_tests(runs: Runs, lags: int) -> Result:
    """A VAR of the order that statsmodels picks by AIC, then all pairs' F-tests from one inverse."""
    from statsmodels.tsa.vector_ar.var_model import VAR

    joined = np.vstack(runs)  # only the choice of order looks across the ends of runs
    rows, m = joined.shape
    estimable = (rows - m - 1) // (m + 1)
    order = max(1, VAR(joined).select_order(min(lags, estimable)).aic)
    x, y = lagged(runs, order)
    inverse = linalg.inv(x.T @ x, assume_a="pos")
    coefficients = inverse @ (x.T @ y)
    freedom = len(x) - m * order - 1
    variance = ((y - x @ coefficients) ** 2).sum(axis=0) / freedom
    filters = coefficients.reshape(m, order, m)
    f = (filters * np.linalg.solve(diagonal_blocks(inverse, m), filters)).sum(axis=1) / order / variance
    edges, pairs = np.zeros((m, m), bool), ~np.eye(m, dtype=bool)
    edges[pairs] = stats.false_discovery_control(stats.f.sf(f[pairs], order, freedom)) <= LEVEL
    return edges, f


def group_lasso(runs: Runs, lags: int) -> Result:
    """For each node, skglm's warm-started path of 15 penalties; the BIC of a least-squares refit picks one.

    A pair's score is the largest penalty at which it is in the model.
    """
    from skglm.penalties import WeightedGroupL2
    from skglm.solvers import GroupBCD

    x, targets = lagged(runs, lags)
    x = np.asfortranarray(x)
    rows, m = targets.shape
    gram = x.T @ x
    groups = np.arange(m + 1, dtype=np.int32) * lags, np.arange(m * lags, dtype=np.int32)
    loss = _quadratic_loss()(*groups, np.linalg.eigvalsh(diagonal_blocks(gram, m))[:, -1] / rows)
    solver = GroupBCD(max_iter=50, max_epochs=50_000)  # as in skglm's GroupLasso
    edges, entry = np.zeros((m, m), bool), np.zeros((m, m))
    for node, y in enumerate(np.ascontiguousarray(targets.T)):
        xy = x.T @ y
        largest = np.linalg.norm(xy.reshape(m, lags), axis=1).max() / rows
        w, best = np.zeros(m * lags), np.inf
        for penalty in largest * np.geomspace(*PENALTIES):
            w = solver.solve(x, y, loss, WeightedGroupL2(penalty, np.ones(m), *groups), w, x @ w)[0]
            sources = w.reshape(m, lags).any(axis=1)
            entry[:, node] = np.maximum(entry[:, node], penalty * sources)
            used = np.repeat(sources, lags)
            if used.sum() > rows / 2:  # BIC falls without bound as a refit nears saturation
                break
            residual = y @ y - xy[used] @ np.linalg.solve(gram[np.ix_(used, used)], xy[used])
            bic = rows * np.log(residual) + used.sum() * np.log(rows)
            if bic < best:
                best, edges[:, node] = bic, sources
    return edges, entry


@functools.cache
def _quadratic_loss() -> type:
    """skglm's loss with its step sizes given: it would spend a third of the path working them out anew."""
    from numba import float64
    from skglm.datafits import QuadraticGroup

    class Loss(QuadraticGroup):
        def __init__(self, grp_ptr, grp_indices, lipschitz):
            self.grp_ptr, self.grp_indices, self.lipschitz = grp_ptr, grp_indices, lipschitz

        def get_spec(self):
            return (*QuadraticGroup.get_spec(self), ("lipschitz", float64[:]))

        def params_to_dict(self):
            return vars(self)

        def get_lipschitz(self, X, y):
            return self.lipschitz

    return Loss


def diagonal_blocks(matrix: np.ndarray, count: int) -> np.ndarray:
    size = len(matrix) // count
    return np.einsum("jajb->jab", matrix.reshape(count, size, count, size))


def lagged(runs: Runs, lags: int) -> tuple[np.ndarray, np.ndarray]:
    """Centred regressors [row, source * lags + lag - 1] and targets [row, channel], never across runs."""
    x = np.vstack([np.stack([z[lags - k : -k] for k in range(1, lags + 1)], axis=2) for z in runs])
    x, y = x.reshape(len(x), -1), np.vstack([z[lags:] for z in runs])
    x -= x.mean(axis=0)
    return x, y - y.mean(axis=0)


def prepare(frames: list[pd.DataFrame]) -> tuple[Runs, pd.Index]:
    """Fill gaps linearly and standardise. Drop the empty, constant, counting and dependent columns."""
    filled = [frame.reset_index(drop=True).interpolate(limit_direction="both") for frame in frames]
    joined = pd.concat(filled).dropna(axis=1)
    steps = joined.diff().iloc[1:]
    steps -= steps.mean()
    unexplained = np.abs(np.linalg.qr(steps.to_numpy(), mode="r").diagonal())
    joined = joined.loc[:, unexplained > 1e-8 * np.linalg.norm(steps, axis=0)]
    names, mean, deviation = joined.columns, joined.mean(), joined.std()
    return [((frame[names] - mean) / deviation).to_numpy() for frame in filled], names


PEERS = {"pcmci": pcmci, "var": var_f_tests, "lasso": group_lasso}
LIBRARIES = {
    "pcmci": "tigramite",
    "var": "statsmodels",
    "lasso": "skglm",
    "pcmci+": "tigramite",
    "lingam": "lingam",
}
INSTANT_PEERS = {"pcmci+": pcmci_plus, "lingam": var_lingam}


def infer(
    peer: str, frames: list[pd.DataFrame], lags: int, cache: Path | None = None
) -> tuple[nx.DiGraph, pd.DataFrame]:
    """A peer's graph and its scores [source, target].

    `cache` keeps results under a key of the data, the settings and the library's version. The key leaves
    out this file's code: empty the folder after changing what a peer computes.
    """
    path = None
    if cache:
        key = hashlib.sha256(repr((lags, LEVEL, PENALTIES, version(LIBRARIES[peer]))).encode())
        for frame in frames:
            key.update(repr(list(frame)).encode() + frame.to_numpy(np.float32).tobytes())
        path = cache / f"{peer}-{key.hexdigest()[:24]}.npz"
    if path and path.exists():
        with np.load(path) as stored:
            edges, scores, names = stored["edges"], stored["scores"], stored["names"].tolist()
    else:
        runs, names = prepare(frames)
        edges, scores = (PEERS | INSTANT_PEERS)[peer](runs, lags)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial.npz")
            np.savez(partial, edges=edges, scores=scores, names=list(names))
            partial.replace(path)
    graph = nx.DiGraph((names[j], names[i]) for j, i in np.argwhere(edges) if i != j)
    return graph, pd.DataFrame(scores, names, names)
