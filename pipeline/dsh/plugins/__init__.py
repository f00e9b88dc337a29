"""What other people's plugins keep in a home."""
