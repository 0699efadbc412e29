"""The default engine: a compiled greedy search over groups, by Bayes factors."""
