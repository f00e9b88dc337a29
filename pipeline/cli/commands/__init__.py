"""The commands, a few that belong together in each module."""
