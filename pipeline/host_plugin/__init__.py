"""dshdb's own plugin for the host: its rows in the patch file, and its JavaScript."""
