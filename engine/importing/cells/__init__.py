"""Holds a sheet's cells, and parses the numbers, times and codes that are written in them."""
