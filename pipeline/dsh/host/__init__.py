"""A running host: how to recognise it, and its lock on a session."""
