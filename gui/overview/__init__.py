"""Overview: is anything about to go wrong?"""
