"""The catalog file, its locks, and the files beside it."""
