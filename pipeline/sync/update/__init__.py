"""Reading the catalog: finding what changed, and the one pass that writes it."""
