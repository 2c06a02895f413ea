"""Tags, their readings, what cleaning says of them, and the regular grid that is made of them."""
