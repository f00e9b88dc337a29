"""Listing, reading and searching conversations."""
