"""Figures of the answers to single questions."""
