"""dshdb's own records and paths in a home. The executor writes them."""
