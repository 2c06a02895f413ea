"""Finds a sheet's tables, and what each of their columns is for."""
