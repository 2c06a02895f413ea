"""What a tag measures and in which unit, and conversions between units."""
