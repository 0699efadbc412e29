"""Where a table lies among its rows of cells, and what its columns are called."""
