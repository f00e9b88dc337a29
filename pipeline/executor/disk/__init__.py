"""Journalled operations, and the renames and writes that they consist of."""
