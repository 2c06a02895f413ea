"""The plant's words as frozen dataclasses, with the errors and the progress object."""
