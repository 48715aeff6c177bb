"""The scoreboard: a model against what people rated and labelled in the public corpora."""
