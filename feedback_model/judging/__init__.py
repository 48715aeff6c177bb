"""LLM judges, appraisers, and rating sheets for people."""
