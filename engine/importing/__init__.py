"""Reads exports: `reader.read_file` takes a file through formats/, cells/ and layout/ to times/, rows/ and tags/."""
