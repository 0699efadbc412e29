"""The standards of evidence that all stages share, so that like decisions are made alike."""

# Standard deviations.
CLEAR = 3.0  # of one statistic: chance gives as much once in 400 tries
SURE = 4.0  # of a statistic that is tried on many pairs or rows: once in 16,000
OUTLYING = 5.0  # a value so far out is an event, and no noise

# Nats.
LIKELY = 3.0  # odds of 20 to 1
DECISIVE = 10.0  # odds of 20,000 to 1

# Counts.
HABIT = 5  # repeats, from which something recurs
MIN_VALUES = 10  # fewer show nothing; so many rows are also asked for each number that is fitted
ENOUGH = 30  # rows, channels or pairs, from which their own spread can be learnt
MOST_ROWS = 20_000  # what so many rows do not show hardly matters, so side questions read no more
ORDER = 4  # lags that stand for a channel's ordinary dynamics
STEPS = 15  # of EM and like iterations, after which they no longer move

# Shares.
MANY = 0.25  # no exception any more
FEW = 0.05  # an exception
SLIGHT = 0.02  # of a variance: every long real record has effects as small, and they mislead
