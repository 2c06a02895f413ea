"""Choosing and saving a shift or period report."""
