"""A raw stream: `sums` keeps discounted statistics, `tracker` the edges, and `follower` joins the two."""
