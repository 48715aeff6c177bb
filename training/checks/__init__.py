"""Measures an exported encoder through the package's own runtime."""
