"""Builds the encoder with PyTorch and exports it. ``python -m training`` runs it; users never install it."""
