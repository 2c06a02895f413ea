"""All of Clearwell's logic. It imports no Qt."""
