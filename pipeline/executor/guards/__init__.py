"""The checks and locks that stand before every change."""
