"""Importing from the window: no step for a plain file, a preview where one is needed, then a summary."""
