"""A file for each format of transcript."""
