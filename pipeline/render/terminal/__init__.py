"""Tables, plans and transcripts as lines of text."""
