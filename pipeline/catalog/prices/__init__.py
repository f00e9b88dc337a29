"""Where prices come from, and how they reach the catalog. `priced_calls` applies them."""
