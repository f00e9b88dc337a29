"""Finding keys, tokens, passwords and home directories in text, and masking them."""
