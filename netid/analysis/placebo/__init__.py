"""How many false edges a record invites, and how many planted links come back."""

from netid.analysis.placebo.api import Placebo, placebo

__all__ = ["Placebo", "placebo"]
