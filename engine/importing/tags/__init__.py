"""Names a file's series, and matches them with the plant's tags and readings."""
