"""Creating, opening, backing up and leaving a plant."""
