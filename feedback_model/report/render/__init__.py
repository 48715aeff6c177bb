"""The kit that every page is made of: sections, tables, figures and files."""
