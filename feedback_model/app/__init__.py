"""The workbench: its routes and its page. It computes nothing itself."""
