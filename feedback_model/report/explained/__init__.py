"""One reply and its rewordings, for the terminal and as a figure."""
