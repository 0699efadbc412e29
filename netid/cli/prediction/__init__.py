"""Commands that ask what the channels will do: forecasts, responses and the like. One file for each."""
