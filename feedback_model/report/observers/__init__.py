"""Sections on judges and appraisers."""
