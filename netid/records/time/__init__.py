"""Find each row's time, and put the rows on an even grid."""
