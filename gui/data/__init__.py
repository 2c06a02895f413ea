"""The Data screen: what was imported, and whether it is sound."""
