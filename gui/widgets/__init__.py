"""Holds the small widgets that several screens use."""
