"""The plant's words as frozen dataclasses, one file for each.

Beside them are the few helpers that every package shares: `clock`, `durations`, `numbers`, `language`, `errors` and
`progress`.
"""
