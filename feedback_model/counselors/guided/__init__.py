"""The guided prompt: what to ask of a counselor, and the evidence for asking it."""
