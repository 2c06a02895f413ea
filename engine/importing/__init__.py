"""From an export to readings: file -> cells -> layout -> readings. `reader.read_file` is the way in."""
