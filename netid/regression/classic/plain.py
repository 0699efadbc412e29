"""Plain PARD and MKL from start to end: kernel shapes, gamma by validation, starts against local minima."""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real

import numpy as np

from netid.errors import ConvergenceWarning, InputError
from netid.regression.classic.gram import Gram, RidgePosterior
from netid.regression.classic.lasso import convex_program
from netid.regression.classic.scales import MAX_SWEEPS, Objective, Scales, descend, forward_selection
from netid.regression.classic.shapes import IDENTITY, Basis, tune, walk
from netid.regression.kernels import Kernel

STARTS = ("greedy", "common", "mkl", "random")
_RANDOM_STARTS = 5
_GAMMAS = np.geomspace(1e4, 1e-2, 30)  # times 1 / kappa
_ROUGH = 1e-2  # the tolerance of a fit that only starts another
_PASSING = 0.3  # that of a fit on a path of gammas, which the next one carries on
_TURNED = 3  # gammas in a row, a factor of four, over which the error must rise for their validation to end
_LOST = 3.0  # nats that it must then have lost, or the rise may be a ripple
_FAINT = 1e-3  # of the noise: a column with less prior power than this hardly moves the common scale


@dataclass(frozen=True)
class Settings:
    """What to fit.

    ``tune`` lets J choose each kernel's rho. ``gamma="validate"`` fits on the first ``training`` share of
    the rows and scores on the rest. ``tolerance`` is the fall of the objective at which a descent stops.
    ``centred`` says that an intercept has used up one row, which matters when J chooses the noise variance.
    """

    method: str = "pard"
    gamma: float | str = 0.0
    noise: float | None = None
    kernels: tuple[Kernel, ...] = IDENTITY
    tune: bool = False
    centred: bool = False
    start: str = "greedy"
    solver: str = "sweeps"
    training: float = 2 / 3
    tolerance: float = 1e-12

    def __post_init__(self) -> None:
        if self.gamma != "validate" and not (isinstance(self.gamma, Real) and 0 <= float(self.gamma) < 1e100):
            raise InputError(
                f"gamma must be a finite number of at least 0, or 'validate'; got {self.gamma!r}."
            )
        if self.method == "mkl" and self.gamma == 0:
            raise InputError("MKL has no minimum at gamma=0. Give a positive gamma, or 'validate'.")
        if self.noise is not None and not (isinstance(self.noise, Real) and 0 < float(self.noise) < math.inf):
            raise InputError(f"noise_variance must be a positive number or None; got {self.noise!r}.")
        if self.start not in (*STARTS, "all"):
            raise InputError(f"start must be one of {', '.join(STARTS)} or all; got {self.start!r}.")
        if self.solver not in ("sweeps", "cvxpy"):
            raise InputError(f"solver must be sweeps or cvxpy; got {self.solver!r}.")


@dataclass(frozen=True)
class Fit:
    """An estimate. ``lambdas`` is (groups, kernels); ``coef`` and ``std`` have one entry a column.

    ``starts`` has the objective that each start reached, before rho was refined; ``disputed`` counts the
    groups that some starts kept and others removed.
    """

    coef: np.ndarray
    std: np.ndarray
    lambdas: np.ndarray
    kernels: tuple[Kernel, ...]
    noise: float
    gamma: float
    objective: float
    starts: dict[str, float]
    disputed: int


def fit(design: np.ndarray, y: np.ndarray, sizes: np.ndarray, settings: Settings) -> Fit:
    """Estimate ``y = design @ coef + noise``, whose groups are consecutive columns, ``sizes`` wide."""
    raw = Gram.of(design, y, sizes)
    if settings.centred and settings.noise is None:
        raw = replace(raw, rows=max(raw.rows - 1, 1))
    basis, common = _common_shape(raw, settings)
    kernels, gram = basis.kernels, basis.apply(raw)
    kappa = common.ratios[0] * common.noise

    convex = settings.method == "mkl"
    objective = Objective(0.0, common.noise if convex else settings.noise, logdet=not convex)
    if settings.gamma == "validate":
        gamma = _validate(design, y, sizes, basis, objective, _GAMMAS / kappa, settings.training)
    else:
        gamma = float(settings.gamma)
    objective = replace(objective, gamma=gamma)

    if settings.solver == "cvxpy":
        ends = {"cvxpy": Scales(convex_program(gram, gamma, common.noise) / common.noise, common.noise, True)}
    else:
        origins = _origins(gram, objective, common, settings.start)
        ends = {name: descend(gram, objective, at, settings.tolerance) for name, at in origins.items()}
    values = {name: objective.at(gram, end.ratios) for name, end in ends.items()}
    kept = np.array([end.ratios.reshape(len(sizes), -1).any(axis=1) for end in ends.values()])
    best = ends[min(values, key=values.__getitem__)]
    # A validated gamma suits only the shapes that it was validated with.
    if settings.tune and not convex and settings.gamma != "validate" and best.ratios.any():
        basis, best = _refine(design, y, raw, kernels, objective, best, settings.tolerance)
        gram = basis.apply(raw)
    if not best.converged:
        message = f"The scales still moved after {MAX_SWEEPS} sweeps. Fix the noise variance, or raise gamma."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)

    posterior = RidgePosterior(gram, best.ratios)
    return Fit(
        coef=basis.expand(posterior.mean),
        std=math.sqrt(best.noise) * np.linalg.norm(basis.expand(posterior.covariance_factor()), axis=1),
        lambdas=best.noise * best.ratios.reshape(len(sizes), -1),
        kernels=basis.kernels,
        noise=best.noise,
        gamma=gamma,
        objective=objective.value(gram, best.ratios, posterior.logdet, posterior.misfit),
        starts=values,
        disputed=int(np.sum(kept.any(axis=0) & ~kept.all(axis=0))),
    )


def training_rows(rows: int, share: float = 2 / 3) -> int:
    """How many leading rows a validation fits on."""
    if rows < 6:
        raise InputError(f"Validation needs at least 6 usable rows, and there are {rows}. Give more data.")
    return round(share * rows)


def _common_shape(raw: Gram, settings: Settings) -> tuple[Basis, Scales]:
    """The kernels, tuned if the settings ask for it, and the one scale for all groups that goes with them."""
    found, strength = {}, 0.0

    def score(kernels: tuple[Kernel, ...]) -> float:
        nonlocal strength
        gram = Basis(raw.sizes, kernels).apply(raw)
        found[kernels], value, strength = _common_scale(gram, settings.noise, strength)
        return value

    kernels = tune(settings.kernels, score) if settings.tune else settings.kernels
    if not found:
        score(kernels)
    return Basis(raw.sizes, kernels), found[kernels]


def _common_scale(gram: Gram, noise: float | None, start: float = 0.0) -> tuple[Scales, float, float]:
    """The one scale for all groups (kappa) that minimises J at gamma = 0, that minimum, and its strength.

    The strength is the logarithm of the signal's power over the noise's. Its search begins at ``start``.
    """
    objective, powers = Objective(0.0, noise), gram.matrix.diagonal()
    unit = gram.rows / (powers.sum() or 1.0)
    loudness = 1.0 if noise is None else gram.energy / gram.rows / noise
    top, faint = max(1e8, 1e3 * loudness), _FAINT / max(loudness, 1.0)

    @cache
    def at(strength: float) -> tuple[float, float]:
        ratio = unit * math.exp(strength)
        posterior = RidgePosterior(
            gram, np.full(len(gram.sizes), ratio), np.flatnonzero(ratio * powers > faint)
        )
        return objective.value(gram, np.zeros(0), posterior.logdet, posterior.misfit), posterior.misfit

    best = walk(lambda strength: at(strength)[0], start, math.log(2), math.log(1e-3), math.log(top))
    value, misfit = at(best)
    ratios = np.full(len(gram.sizes), unit * math.exp(best))
    return Scales(ratios, objective.best_noise(gram, misfit, 0.0), converged=True), value, best


def _validate(
    design: np.ndarray,
    y: np.ndarray,
    sizes: np.ndarray,
    basis: Basis,
    objective: Objective,
    gammas: np.ndarray,
    share: float,
) -> float:
    """The gamma with the least squared error on the late rows. Each fit starts from the one before.

    Once the error has turned, the smaller gammas, whose fits are the slowest, are not tried.
    """
    cut = training_rows(len(y), share)
    gram = basis.apply(Gram.of(design[:cut], y[:cut], sizes))
    ratios, errors = np.zeros(len(gram.sizes)), []
    for gamma in gammas:
        ratios = descend(gram, replace(objective, gamma=gamma), ratios, _PASSING).ratios
        errors.append(np.sum((y[cut:] - design[cut:] @ basis.expand(RidgePosterior(gram, ratios).mean)) ** 2))
        clearly = errors[-1] > min(errors) * math.exp(2 * _LOST / (len(y) - cut))
        if clearly and len(errors) > _TURNED and np.all(np.diff(errors[-_TURNED - 1 :]) > 0):
            break
    return float(gammas[np.argmin(errors)])


def _origins(gram: Gram, objective: Objective, common: Scales, start: str) -> dict[str, np.ndarray]:
    """The ratios from which to descend, by name."""
    origins = {}
    if start in ("greedy", "all"):
        # MKL has one minimum, and its descent adds groups by itself.
        origins["greedy"] = forward_selection(gram, objective) if objective.logdet else 0 * common.ratios
    if start in ("common", "all"):
        origins["common"] = common.ratios
    if start in ("mkl", "all"):
        # MKL's penalty stands in for the logdet, by its slope where a typical group has the common scale.
        slope = gram.sizes.mean() / (2 * common.ratios[0] * common.noise)
        convex = Objective(objective.gamma + slope, common.noise, logdet=False)
        origins["mkl"] = descend(gram, convex, 0 * common.ratios, _ROUGH).ratios
    if start in ("random", "all"):
        rng, count = np.random.default_rng(0), len(common.ratios)
        for draw in range(1, _RANDOM_STARTS + 1):
            origins[f"random {draw}"] = (
                common.ratios * rng.lognormal(0, 2, count) * rng.integers(2, size=count)
            )
    return origins


def _refine(
    design: np.ndarray,
    y: np.ndarray,
    raw: Gram,
    kernels: tuple[Kernel, ...],
    objective: Objective,
    start: Scales,
    tolerance: float,
) -> tuple[Basis, Scales]:
    """Minimise J over rho, with the scales minimised anew at each trial."""
    ends = {kernels: start}

    def profile(trial: tuple[Kernel, ...]) -> float:
        basis = Basis(raw.sizes, trial)
        gram = basis.apply(raw)
        nearest = min(ends, key=lambda seen: math.dist([k.rho for k in seen], [k.rho for k in trial]))
        ends[trial] = end = descend(gram, objective, ends[nearest].ratios, tolerance)
        posterior = RidgePosterior(gram, end.ratios)
        # From the rows: with little noise, the misfit from Gram statistics is too coarse to rank shapes.
        misfit = np.sum((y - design @ basis.expand(posterior.mean)) ** 2) + posterior.penalty
        return objective.value(gram, end.ratios, posterior.logdet, misfit)

    kernels = tune(kernels, profile, math.sqrt(tolerance), reach=0.5)
    return Basis(raw.sizes, kernels), ends[kernels]
