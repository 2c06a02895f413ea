"""Holds the plots that several screens use, and the parts that they are made of."""
