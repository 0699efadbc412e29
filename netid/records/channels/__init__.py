"""Which columns are channels, and how those of several tables are joined."""
