"""The words that each kind of page explains. A page shows a meaning wherever it uses the word."""

_WEIGHT = (
    "How much the driver helps to predict the driven channel: ln(error variance without it / with it). "
    "At 0.01 it removes 1 % of that variance, at 0.1 about 10 %, and at 0.7 half."
)
_NETWORK = {
    "alternatives": "Channels so like an edge's driver that any one of them could be the driver instead.",
    "community": "A group of channels with more edges among themselves than to the rest. Each has its own "
    "fill in the graph. Its number is only a name.",
    "credible band": "The range in which the true value lies with a probability of 95 %, if the model holds.",
    "differenced": "The channel wanders without returning to a level, so netid used its change from one row "
    "to the next. Its edges are about that change.",
    "evidence": "The probability on a scale that still tells sure edges apart: ln(p / (1 − p)). It is 0 at "
    "even odds, and 3 at a probability of 0.95.",
    "false-discovery rate": "The share of the edges that is expected to be false, if the model holds.",
    "filter": "What one unit of the driver adds directly to the prediction of the driven channel, after each "
    "delay.",
    "gain": "The sum of the filter, in units of the driven channel for each unit of the driver. It is 0 if "
    "only a change of the driver has an effect. It is not how far the driven channel moves in the end, which "
    "the command step-response gives.",
    "logarithm": "The channel moves in proportion to its size, as a price does, so netid used its natural "
    "logarithm. A step of 0.01 is then about 1 %.",
    "masked": "Treated as missing, because the value does not look like a measurement: a code for an "
    "outage, a stuck or interpolated stretch, a counter's reset, or a lone glitch or jump.",
    "nonlinear": "The effect is not in proportion to the driver. It follows a curve, or depends on another "
    "channel.",
    "possible link": "A pair that may be linked, but for which the record does not establish an edge.",
    "prepared": "As the model saw the channel: after any logarithm and differencing, and without its masked "
    "values and the parts that were removed.",
    "probability": "How likely the link is to be real, given the record and if the model holds.",
    "removed": "Subtracted before the fit. A trend, a cycle or a shift of level that two channels share "
    "would otherwise look like a link.",
    "residuals": "The errors of a channel's predictions, one step ahead.",
    "response": "How the driven channel moves after a pulse in the driver, through this edge and then its "
    "own inertia. It starts where it first stands out from its band, and peaks where it is largest.",
    "set aside": "Left out of the fit, so that the channel's links are unknown.",
    "stability": "The share of refits, on resampled blocks of the record, that keep the edge.",
    "tie": "A link that acts within one sample, too fast for either channel's past to show it. It has a "
    "direction only if the data shows one.",
    "turbulence": "The size of a channel's surprises, up or down, beyond what its own past and the other "
    "channels' common swings lead one to expect.",
    "unmeasured driver": "Something that is not in the record, and that moves several channels together.",
    "weight": _WEIGHT,
    "white": "Residuals are white if earlier errors do not predict later ones. The model has then used what "
    "the past has to tell. A p below 0.01 says that they are not.",
}
_DIAGNOSIS = {
    "broke": "The channel's own past and its drivers no longer explain it.",
    "false-alarm rate": "The most that the chance may be of any alarm in the whole record, if all is normal "
    "and the normal record shows all that is normal.",
    "followed": "The channel's values are unusual, but its drivers explain them.",
    "onset": "When the channel broke or, if it only followed, when its values changed.",
    "path": "The shortest way from the likeliest root to the channel, along links among affected channels.",
    "root": "The measured channel that is nearest to the cause of the fault.",
    "score": "The evidence that the channel's own relation broke. In the ranking, the start of the alarm "
    "counts most, and a score is lowered if a driver broke as early.",
    "threshold": "The score that raises an alarm. It follows from the false-alarm rate.",
}
_CONTRAST = {
    "appeared": "The link is seen in the second period only.",
    "changed shape": "The link is about as strong as before, but acts at other delays.",
    "probability": "How likely it is that the link differs between the periods, if the model holds.",
    "reversed": "A rise of the driver now has the opposite effect.",
    "strengthened": "One unit of the driver has a larger effect than before.",
    "vanished": "The link is seen in the first period only.",
    "weakened": "One unit of the driver has a smaller effect than before.",
    "weight": f"{_WEIGHT} It also moves when only the noise does, which is no change of the link.",
}
_PREPARATION = ("differenced", "logarithm", "masked", "removed", "set aside")  # the words of the notes
WORDS = {
    "network": _NETWORK,
    "diagnosis": _DIAGNOSIS,
    "contrast": _CONTRAST | {word: _NETWORK[word] for word in _PREPARATION},
}
