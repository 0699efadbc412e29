"""Phrases that several messages share."""

from collections.abc import Sequence


def first_few(texts: Sequence[str], most: int) -> str:
    """The first ``most`` texts, and how many more there are."""
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")
