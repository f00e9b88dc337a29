"""The clean-up policy: its rules, its file, and the slips that it may hold."""
