"""Systems set against each other, and against a reference."""
