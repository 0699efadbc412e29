"""One node's filters by a method other than the default search: plain PARD, MKL, group LARS or PEM."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from netid.errors import InputError
from netid.regression.classic import lars, pem, plain
from netid.regression.classic.gram import check_columns
from netid.regression.classic.shapes import starting_kernels

OPTIONS = {
    "pard": ("kernel", "gamma", "start"),
    "mkl": ("kernel", "gamma"),
    "ss-glar": ("kernel",),
    "glar": ("order",),
    "pem": ("order",),
}
METHODS = tuple(OPTIONS)
_HEAP_BYTES = 30_000_000  # just under the largest block that glibc learns to keep


@dataclass(frozen=True)
class RivalFit:
    """Predictor filters, (sources, lags), exactly zero for absent sources. PEM's have as many lags as needed.

    ``std`` is None for a method without a posterior. ``details`` says what the method chose.
    """

    coef: np.ndarray
    std: np.ndarray | None
    details: dict[str, float | int | bool | str]


def check_options(
    method: str,
    *,
    kernel: tuple[str, ...] | None = None,
    gamma: float | str | None = None,
    order: int | str | None = None,
    start: str | None = None,
) -> None:
    """Refuse options that ``method`` cannot use. `fit` does so too; call this to fail before other work."""
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}; got {method!r}.")
    for name, value in {"kernel": kernel, "gamma": gamma, "order": order, "start": start}.items():
        if value is not None and name not in OPTIONS[method]:
            users = " or ".join(other for other in METHODS if name in OPTIONS[other])
            raise InputError(f"Method {method} has no {name}. Leave {name} out, or use method {users}.")
    criteria = pem.CRITERIA if method == "pem" else ("validate",)
    if order is not None and order not in criteria and not (isinstance(order, Integral) and int(order) > 0):
        raise InputError(f"order must be a positive whole number or {', '.join(criteria)}; got {order!r}.")
    if method == "ss-glar" and kernel is not None and (len(kernel) > 1 or "lag" in kernel):
        raise InputError(f"ss-glar takes one kernel of diagonal, tc, ss2 or dc; got {', '.join(kernel)}.")
    if method in ("pard", "mkl"):
        _settings(method, gamma, start)


def fit(
    method: str,
    design: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    *,
    lags: int,
    own: int,
    kernel: tuple[str, ...] | None = None,
    gamma: float | str | None = None,
    order: int | str | None = None,
    start: str | None = None,
) -> RivalFit:
    """Predict ``y`` from ``design``, of shape (rows, sources * lags): source by source, rows in time order.

    ``weights`` are the rows' precisions; a row of weight 0 is unused, and separates runs. ``own`` is the
    target's place among the sources. docs/method/classic.md describes the methods and their options.
    """
    check_options(method, kernel=kernel, gamma=gamma, order=order, start=start)
    if method != "pem":
        check_columns(design.shape[1])
    if not np.any(weights > 0):
        raise InputError("The target has no usable row. Give a longer record, or fewer lags.")
    # Once it has freed so large a block, glibc reuses the memory of matrices, and does not map each afresh.
    np.empty(_HEAP_BYTES, np.uint8)
    rows = pem.Rows.of(design, y, weights / weights[weights > 0].mean(), lags)
    # An order that the data fixes, so that no local minimum or seeded start depends on that of the columns.
    strength = np.linalg.norm(np.tensordot(rows.weights * rows.y, rows.past, 1), axis=1)
    strength[own] = np.inf
    ranking = np.argsort(-strength, kind="stable")
    rows = replace(rows, past=rows.past.take(ranking, 1))

    if method == "pem":
        model = pem.select(rows, order or "bic")
        result = RivalFit(model.filters(lags), None, {"order": len(model.c), "converged": model.converged})
    else:
        roots = np.sqrt(rows.weights)
        design, y = rows.regressors(lags) * roots[:, None], rows.y * roots
        if method in ("pard", "mkl"):
            result = _plain(design, y, lags, _settings(method, gamma, start), kernel or ("diagonal",))
        else:
            result = _lars(method, design, y, lags, kernel or ("ss2",), order)
    back = np.argsort(ranking)
    return RivalFit(result.coef[back], None if result.std is None else result.std[back], result.details)


def _settings(method: str, gamma: float | str | None, start: str | None) -> plain.Settings:
    gamma = "validate" if gamma is None else gamma
    return plain.Settings(
        method, gamma, start="greedy" if start is None else start, tune=True, tolerance=1e-3
    )


def _plain(
    design: np.ndarray, y: np.ndarray, lags: int, settings: plain.Settings, kernel: tuple[str, ...]
) -> RivalFit:
    sizes = np.full(design.shape[1] // lags, lags)
    found = plain.fit(design, y, sizes, replace(settings, kernels=starting_kernels(kernel, lags)))
    details: dict[str, float | int | bool | str] = {
        "gamma": found.gamma,
        "noise_variance": float(found.noise),
        "objective": found.objective,
        **{f"rho_{shape.family}": shape.rho for shape in found.kernels if shape.family != "lag"},
    }
    if len(found.starts) > 1:
        details["best_start"] = min(found.starts, key=lambda name: round(found.starts[name], 2))
        details["start_spread"] = max(found.starts.values()) - min(found.starts.values())
        details["disputed_sources"] = found.disputed
    std = found.std.reshape(-1, lags) if settings.method == "pard" else None
    return RivalFit(found.coef.reshape(-1, lags), std, details)


def _lars(
    method: str,
    design: np.ndarray,
    y: np.ndarray,
    lags: int,
    kernel: tuple[str, ...],
    order: int | str | None,
) -> RivalFit:
    fixed = None if isinstance(order, str) else order
    if fixed and fixed > lags:
        raise InputError(f"order ({fixed}) cannot exceed lags ({lags}). Lower the order, or raise lags.")
    found = (
        lars.glar(design, y, lags, fixed) if method == "glar" else lars.ss_glar(design, y, lags, kernel[0])
    )
    return RivalFit(found.coef, None, {**found.choices})
