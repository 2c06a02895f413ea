"""What moves a tag, and why this forecast."""
