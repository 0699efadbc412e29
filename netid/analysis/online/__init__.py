"""A network that follows a stream: `review` by the default method, and `raw` by discounted sums."""

from netid.analysis.online.stream import OnlineNetwork

__all__ = ["OnlineNetwork"]
