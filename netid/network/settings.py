"""The one list of the options that decide a result.

To add one, give :class:`Settings` a field, and name it in the signature of ``infer``, and of ``identify`` if
it applies there. Commands, checkpoints and model files follow the fields. ``--help`` reads this module, so
it imports no numerical library until a value is checked.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from netid.errors import InputError

FDR = 0.05  # the customary rate
MAX_LAGS = 500  # the cost of a search grows with their cube
QUESTION_SETTINGS = ("lags", "fdr", "kernel", "raw", "transform", "linear")  # of granger and its like
TRANSFORMS = ("level", "log", "diff", "log-diff")


def _option(default: Any, text: str, metavar: str | None = None, scope: str | None = None) -> Any:
    """``scope`` is "infer" or "identify" for an option that only one of them takes."""
    return field(default=default, metadata={"help": text, "metavar": metavar, "scope": scope})


@dataclass(frozen=True)
class Settings:
    """Checked options of ``infer`` and ``identify``, as the user gave them."""

    lags: int | None = _option(None, "The longest delay, in samples. By default the data decides.", "N")
    fdr: float = _option(FDR, "The share of false edges, if netid's model fits.", "SHARE")
    method: str = _option("pard", "pard, mkl, ss-glar, glar or, for one channel, pem.", "NAME")
    kernel: str | Sequence[str] | None = _option(None, "Any of diagonal, tc, ss2, dc and lag.", "NAMES")
    gamma: float | str | None = _option(None, "The penalty of plain PARD or MKL, or 'validate'.", "X")
    raw: bool = _option(False, "Only centre and scale the data.")
    order: int | str | None = _option(None, "The order of pem, or aic, bic, fpe, validate.", "N", "identify")
    start: str | None = _option(None, "Where plain PARD starts: greedy, common, mkl, random or all.", "NAME")
    transform: Mapping[str, str] | None = _option(
        None, "level, log, diff or log-diff for a channel.", "NAME=KIND"
    )
    linear: bool = _option(False, "Leave out curves and products.")
    volatility: bool = _option(False, "Find whose turbulence passes to whom, not whose level.", scope="infer")
    instant: bool = _option(False, "Make links within one sample edges too.", scope="infer")

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "Settings":
        """The settings among a function's arguments."""
        return cls(**{each.name: arguments[each.name] for each in fields(cls) if each.name in arguments})

    def __post_init__(self) -> None:
        from netid.regression.kernels import families

        object.__setattr__(self, "method", str(self.method).lower())
        if self.lags is not None:
            object.__setattr__(self, "lags", whole_number("lags", self.lags, 1, MAX_LAGS))
        check_share("fdr", self.fdr, FDR)
        gamma = self.gamma
        if gamma not in (None, "validate") and not (
            isinstance(gamma, Real) and 0 <= float(gamma) < float("inf")
        ):
            raise InputError(f"gamma must be a number of at least 0, or 'validate'; got {gamma!r}.")
        if self.kernel is not None:
            object.__setattr__(self, "kernel", families(self.kernel))
        if self.transform is not None:
            object.__setattr__(self, "transform", _transforms(self.transform, self.raw))
        if self.pooled and self.order is not None:
            raise InputError("order belongs to method 'pem'; leave it out, or use lags.")
        if self.pooled and self.start is not None:
            raise InputError("start belongs to plain PARD; give gamma too, or leave it out.")
        if self.instant and self.volatility:
            raise InputError("instant is for links in the level; leave out instant or volatility.")
        if self.instant and not self.pooled:
            raise InputError("instant needs the default method, without gamma; leave out one or the other.")
        if not self.pooled:
            from netid.nodes.rivals import check_options  # slow to import

            check_options(
                self.method, kernel=self.families, gamma=self.gamma, order=self.order, start=self.start
            )

    @property
    def pooled(self) -> bool:
        """Whether this is the default method, the only one that gives probabilities."""
        return self.method == "pard" and self.gamma is None

    @property
    def families(self) -> tuple[str, ...] | None:
        return None if self.kernel is None else tuple(self.kernel)


def _transforms(given: Any, raw: bool) -> dict[Any, str]:
    if not isinstance(given, Mapping):
        raise InputError(
            f"transform must map names to kinds, such as {{'price': 'log-diff'}}; got {given!r}."
        )
    if given and raw:
        raise InputError("raw only centres and scales the data; leave out raw or transform.")
    chosen = {name: str(kind).strip().lower() for name, kind in given.items()}
    for name, kind in chosen.items():
        if kind not in TRANSFORMS:
            raise InputError(
                f"The transform of {name!r} must be one of {', '.join(TRANSFORMS)}; got {kind!r}."
            )
    return chosen


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """An option's value as an int, if it is one in this range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}; got {value!r}.")
    return int(value)


def check_share(name: str, value: Any, example: float) -> None:
    """Refuse an option's value unless it is a number above 0 and below 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, such as {example}; got {value!r}.")
