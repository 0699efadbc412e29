"""A module or folder for each question that can be asked of a record or a network."""
