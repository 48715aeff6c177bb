"""Sections on the prompting experiment."""
