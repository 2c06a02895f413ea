"""A sheet's cells, and the numbers, times and codes written in them."""
