"""The catalog's schema and settings, and running queries on it."""
