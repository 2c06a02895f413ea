"""Bringing readings into a plant, and taking them back."""
