"""A live source that a test polls by hand, and short ways to say what the plant then holds."""

from pathlib import Path

from engine.domain.links import LinkKind
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause
from engine.plant.queries import count_readings
from engine.plant.readings import load_readings
from engine.sources.folder import source as folder_source
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.data.watches import list_tags
from engine.workflows.sources import reader
from engine.workflows.sources.drafts import Draft, settle, try_link
from engine.workflows.sources.links import save_link
from engine.workflows.sources.reader import LinkReader


def no_waiting(monkeypatch):
    """Files count as settled at once, and one failed poll is a loss."""
    monkeypatch.setattr(folder_source, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(reader, "LOST_AFTER_SECONDS", 0)


class Live:
    def __init__(self, workspace, draft, *, tried=True):
        self.workspace = workspace
        self.link, password = settle(workspace, draft, Path.cwd())
        if tried:
            self.trial = try_link(workspace, self.link, password, Progress())
            self.link = self.trial.link
        save_link(workspace, self.link, password, by="Test")
        self.reader, self._deliveries = None, []
        self.restart()

    @classmethod
    def of_folder(cls, workspace, folder):
        return cls(workspace, Draft(LinkKind.FOLDER, str(folder)), tried=False)

    def restart(self):
        """Forgets all that is not in the plant file, as a killed program does."""
        self.close()
        self.reader = LinkReader(self.workspace, self.link, lambda: self._deliveries.append(1))
        return self

    def close(self):
        if self.reader:
            self.reader.close()

    def poll(self):
        """Polls once, and tells whether any readings were stored."""
        self._deliveries.clear()
        self.reader.poll(Progress())
        return bool(self._deliveries)

    @property
    def problem(self):
        return self.reader.health.problem

    @property
    def lost_alarms(self):
        """Whether each alarm for a lost source still stands."""
        return [alarm.active for alarm in open_alarms(self.workspace) if alarm.condition.cause is Cause.LOST_FOLDER]

    @property
    def rows_stored(self):
        """Counts every row of the plant's table, so a reading that was stored twice counts twice."""
        return count_readings(self.workspace.plant)

    def readings(self, name="TN"):
        return load_readings(self.workspace.plant, next(tag for tag in list_tags(self.workspace) if tag.name == name))

    def values(self, name="TN"):
        return self.readings(name)["value"].tolist()

    def everything(self):
        return {tag.name: self.values(tag.name) for tag in list_tags(self.workspace)}
