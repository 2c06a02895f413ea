"""One file for each kind of flag."""
