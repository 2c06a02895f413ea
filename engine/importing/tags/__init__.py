"""Naming a file's series, and matching them with the plant's tags and readings."""
