"""Events to rows, with no I/O and no clock."""
