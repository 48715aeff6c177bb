"""From a table's records to messages."""
