"""The parts of measuring that are fitted to data, a file for each."""
