"""A network that follows a stream: `sums` keeps the statistics, `tracker` the edges, `stream` the names."""

from netid.analysis.online.stream import OnlineNetwork

__all__ = ["OnlineNetwork"]
