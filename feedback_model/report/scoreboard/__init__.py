"""The page that `scoreboard` writes."""
