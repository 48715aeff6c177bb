"""Roles, and the simulated seekers who play them."""
