"""Holds the dialog that saves a shift or period report."""
