"""From a file of any supported format to its sheets."""
