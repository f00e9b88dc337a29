"""Usage, prices, the overview and the report."""
