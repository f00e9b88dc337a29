"""The window and its HTTP API: parse, call a service, answer."""
