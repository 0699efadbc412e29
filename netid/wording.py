"""Phrases that several messages share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

NAMED = 4  # items that a sentence names before it counts the rest


def first_few(texts: Sequence[str], most: int = NAMED) -> str:
    """The first ``most`` texts, and how many more there are."""
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def counted(number: float, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], most: int = 6) -> str:
    """Return the first few items, quoted, and the number of the others."""
    return first_few([repr(str(item)[:60]) for item in items], most)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a sentence that helps to correct a mistyped name. Letter case does not count."""
    known = list(known)
    close = get_close_matches(name.casefold(), {other.casefold() for other in known})
    hints = [repr(other) for folded in close for other in known if other.casefold() == folded]
    return f"Did you mean {' or '.join(hints)}?" if hints else f"There are {listing(known, 12)}."


def as_text(names: Sequence[object]) -> str:
    """Names in one cell, for formats that hold no lists."""
    return ", ".join(map(str, names))


def when(label: object) -> str:
    """A row's label, without the time of day if that is midnight."""
    return f"{label:.10g}" if isinstance(label, float) else str(label).removesuffix(" 00:00:00")
