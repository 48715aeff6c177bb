"""Whether a candidate keeps to rules that set it against a baseline."""
