"""The host's session logs: frames, lines, headers and events. Format versions end here."""
