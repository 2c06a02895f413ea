"""Recognises what a tag measures and in which unit, and converts between units."""
