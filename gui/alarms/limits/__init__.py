"""Setting and changing limits."""
