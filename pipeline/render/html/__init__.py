"""The page to share, and the report."""
