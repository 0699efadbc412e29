"""What all figures share: axes, and users' text."""

from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from matplotlib import dates, font_manager
from matplotlib.axes import Axes

LONGEST_LABEL = 36


def new_axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """The axes given, or those of a new pyplot figure of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").add_subplot()


def room_of(ax: Axes) -> np.ndarray:
    """The width and height of the axes, in points."""
    return np.multiply(ax.get_position().size, ax.figure.bbox.size) * 72 / ax.figure.dpi


def tidy(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)


def date_ticks(ax: Axes, fewest: int = 5, most: int | None = None) -> None:
    """Label the x axis with dates that repeat as little as they can."""
    locator = dates.AutoDateLocator(minticks=fewest, maxticks=most)
    ax.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))


def shown(name: Hashable) -> str:
    """A name on one line, without control characters, and cut in the middle if it is very long."""
    text = "".join(char if char.isprintable() else " " for char in str(name))
    half = LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def literal(*texts: str) -> dict[str, Any]:
    """Text properties under which these texts appear as written: no mathematics, and fonts for any script."""
    return {"parse_math": False, "usetex": False, "fontfamily": ["sans-serif", *_fonts_for("".join(texts))]}


def ems(text: str) -> float:
    """How wide a text is, in font sizes."""
    path = _usual_font()
    return sum(_advance(path, char) for char in text)


@cache
def _advance(path: str, char: str) -> float:
    if ord(char) not in _characters(path):
        return 1.0
    font = font_manager.get_font(path)
    font.set_size(100, 72)
    return font.load_char(ord(char)).linearHoriAdvance / 65536 / 100


def _usual_font() -> str:
    return font_manager.findfont(font_manager.FontProperties(family=["sans-serif"]))


def _fonts_for(text: str) -> list[str]:
    """Installed fonts for the characters that the usual font lacks."""
    missing = {ord(char) for char in text if not char.isascii()}
    if missing:
        missing -= _characters(_usual_font())
    families: list[str] = []
    for font in _installed() if missing else ():
        if missing & _characters(font.fname):
            families.append(font.name)
            if not (missing := missing - _characters(font.fname)):
                break
    return families


@cache
def _installed() -> list[font_manager.FontEntry]:
    """The system's fonts, plain ones first. Matplotlib's own list lacks those added since its first run."""
    manager, present = font_manager.fontManager, set(font_manager.findSystemFonts())
    for path in sorted(present - {font.fname for font in manager.ttflist}):
        with suppress(OSError, RuntimeError):  # not every font can be scaled
            manager.addfont(path)
    return sorted(
        (font for font in manager.ttflist if font.fname in present),
        key=lambda font: (font.style != "normal", font.weight != 400, "Sans" not in font.name, font.name),
    )


@cache
def _characters(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())
