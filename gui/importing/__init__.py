"""Imports files from the window: with a preview only where one is needed, and then a summary."""
