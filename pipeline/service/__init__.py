"""One module for each thing that a user does. Every front end calls these, and nothing below them."""
