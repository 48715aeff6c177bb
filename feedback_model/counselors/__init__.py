"""Whatever takes the counselor's turn: prompts, replay, retrieval and best-of."""
