"""Turns times as they are written into instants."""
