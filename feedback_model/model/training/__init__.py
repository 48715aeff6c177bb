"""From rated conversations to a validated model."""
