"""Several outputs at once, for channels that share their dynamics."""

from netid.analysis.joint.fit import joint
from netid.analysis.joint.result import Joint

__all__ = ["Joint", "joint"]
