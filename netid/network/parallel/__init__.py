"""Where the work runs: threads, clusters, checkpoints, and the memory that it may take."""
