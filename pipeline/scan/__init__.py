"""What is in a home, and which attachments and sessions its files mention."""
