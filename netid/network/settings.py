"""The options that decide a result."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from netid.errors import InputError
from netid.regression.kernels import families

METHODS = ("pard", "mkl", "ss-glar", "glar", "pem")
MAX_LAGS = 500


@dataclass(frozen=True)
class Settings:
    """Checked options of ``infer`` and ``identify``, as the user gave them."""

    lags: int | None = None
    fdr: float = 0.05
    method: str = "pard"
    kernel: str | Sequence[str] | None = None
    gamma: float | str | None = None
    raw: bool = False
    order: int | str | None = None
    start: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", str(self.method).lower())
        if self.method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}; got {self.method!r}.")
        if self.lags is not None:
            object.__setattr__(self, "lags", whole_number("lags", self.lags, 1, MAX_LAGS))
        check_share("fdr", self.fdr, 0.05)
        gamma = self.gamma
        if gamma not in (None, "validate") and not (
            isinstance(gamma, Real) and 0 <= float(gamma) < float("inf")
        ):
            raise InputError(f"gamma must be a number of at least 0, or 'validate'; got {gamma!r}.")
        if self.kernel is not None:
            object.__setattr__(self, "kernel", families(self.kernel))
        if self.pooled and self.order is not None:
            raise InputError("order belongs to method 'pem'; leave it out, or use lags.")
        if self.pooled and self.start is not None:
            raise InputError("start belongs to plain PARD; give gamma too, or leave it out.")
        if not self.pooled:
            from netid.nodes.rivals import check_options  # the default method does without this import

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


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """An option's value as an int, if it is one in this range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}; got {value!r}.")
    return int(value)


def check_share(name: str, value: Any, example: float) -> None:
    """Refuse an option's value unless it is a number above 0 and below 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, such as {example}; got {value!r}.")
