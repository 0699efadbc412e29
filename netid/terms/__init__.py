"""The kinds of regressor, one file for each. `dictionary.KINDS` lists them."""
