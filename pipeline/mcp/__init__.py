"""The front end for models: a server of the Model Context Protocol, whose tools only read."""
