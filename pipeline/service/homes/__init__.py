"""Syncing, sources, accounts and exports."""
