"""Plots that several screens use."""
