"""The API, with one module for each part of the window."""
