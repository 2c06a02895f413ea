"""Brings readings into a plant, and takes them back."""
