"""From what was typed to the tokens and word lists that cues count."""
