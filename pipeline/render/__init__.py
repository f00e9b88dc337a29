"""Tables, transcripts and pages, for every front end."""
