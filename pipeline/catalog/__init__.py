"""What the catalog holds and how it is asked: the schema, the settings and the queries."""
