"""One module a command, each with a `register(app)`. Heavy imports go inside the command."""
