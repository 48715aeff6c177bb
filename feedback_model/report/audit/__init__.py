"""The page that `audit` writes."""
