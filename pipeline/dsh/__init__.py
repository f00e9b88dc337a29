"""What the host and its plugins keep on disk. Nothing here changes a conversation."""
