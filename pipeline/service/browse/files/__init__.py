"""What happened to a file, across conversations."""
