"""Trained models. They are a cache: one that no longer fits its fingerprint is simply trained again."""

from engine.plant.file import PlantFile


def save_model(plant: PlantFile, key: str, fingerprint: str, state: bytes) -> None:
    with plant.transaction() as cursor:
        cursor.execute("DELETE FROM models WHERE key = ?", [key])
        cursor.execute("INSERT INTO models VALUES (?, ?, ?)", [key, fingerprint, state])


def load_model(plant: PlantFile, key: str, fingerprint: str) -> bytes | None:
    """Return the stored model, or None if there is none or it was trained under another fingerprint."""
    rows = plant.rows("SELECT state FROM models WHERE key = ? AND fingerprint = ?", [key, fingerprint])
    return rows[0][0] if rows else None
