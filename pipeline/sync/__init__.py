"""The one owner of the catalog file: when to sync, loading rows, and sharing the file with other processes."""
