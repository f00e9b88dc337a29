"""The DuckDB catalog: keeping it in step with the homes, and querying it."""
