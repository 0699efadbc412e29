"""The largest input that is read."""

from netid.errors import InputError

LIMITS = {
    "channels": 20_000,
    "rows": 50_000_000,
    "cells": 200_000_000,
    "unpacked bytes": 2**31,
    "characters in a line": 4_000_000,
}


def check_limit(what: str, count: float, where: str, remedy: str = "Split it or cut it down.") -> None:
    """Refuse `count` of `what`, a key of LIMITS, if that is too many."""
    if count > LIMITS[what]:
        raise InputError(f"{where} has more than the limit of {LIMITS[what]:,} {what}. {remedy}")


def check_size(rows: int, channels: int, where: str, remedy: str = "Split it or cut it down.") -> None:
    """Refuse a table of this shape if it is too large."""
    check_limit("channels", channels, where, remedy)
    check_limit("rows", rows, where, remedy)
    check_limit("cells", rows * channels, where, remedy)
