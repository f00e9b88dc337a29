"""Writes what a home holds to files outside it: packages and Parquet."""
