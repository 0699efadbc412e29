"""``infer`` and ``identify``: run the nodes, pool their evidence and choose the edges."""
