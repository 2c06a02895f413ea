"""Builds the standalone packages. See docs/install.md."""
