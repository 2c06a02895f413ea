import pytest

from engine.domain.progress import Progress
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest.importing import ImportOptions, import_files


@pytest.fixture
def load(workspace, tmp_path):
    """`load(text)` imports an export, and returns the plant's tags by name."""

    def import_text(text):
        (tmp_path / "export.csv").write_text(text, encoding="utf-8")
        import_files(workspace, [tmp_path / "export.csv"], ImportOptions(), Progress())
        return {tag.name: tag for tag in list_tags(workspace)}

    return import_text
