"""What went wrong in new data, and where it started."""

from netid.analysis.diagnose.api import diagnose
from netid.analysis.diagnose.result import Diagnosis

__all__ = ["Diagnosis", "diagnose"]
