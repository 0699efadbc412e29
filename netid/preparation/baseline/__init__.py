"""The part of a channel that follows the clock: its cycles, its trend and its level shifts."""
