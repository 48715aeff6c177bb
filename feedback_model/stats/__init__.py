"""Intervals, effect sizes, agreement and ranking. Nothing here knows of conversations."""
