"""One file for each model family, behind one small protocol, in one registry."""
