"""Links within one sample: which pairs have one, its direction, and the graph in which they are edges."""
