"""Text that nobody said: a file for each kind, and `spoken` to take them all out of a message."""
