"""Few sensors, and where to put them."""

from netid.analysis.place.api import Placement, place

__all__ = ["Placement", "place"]
