"""The command line: `app.py` runs it, `shared/` holds what commands share, and every other file is one command."""
