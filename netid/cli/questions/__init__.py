"""Commands that answer one question about a record, in a sentence first."""
