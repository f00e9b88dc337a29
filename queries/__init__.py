"""The schema, and one view or table macro per file."""
