"""Reading logs into rows: the workers, their spool, and loading it."""
