"""Which cues account for a score, and for a gap between systems."""
