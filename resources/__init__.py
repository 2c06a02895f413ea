"""Data that ships with the program: limit profiles, parameter names, translations, icons."""
