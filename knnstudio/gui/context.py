"""What every panel and view works with."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton

from knnstudio.course.course import Step
from knnstudio.data.recipe import Recipe
from knnstudio.gui.appearance import Appearance, Mode
from knnstudio.gui.document import Document
from knnstudio.gui.icons import icon
from knnstudio.gui.tasks.loader import Loader
from knnstudio.gui.tasks.worker import Worker
from knnstudio.study.study import Study

IconOwner = TypeVar("IconOwner", bound=QAction | QAbstractButton)


class AppContext(QObject):
    """The document, the worker and the appearance, which every panel and view shares.

    `said` carries a message for the status bar; `plot_menu_requested` a plot and a position.
    """

    said = Signal(str)
    plot_menu_requested = Signal(object, object)
    maximised_changed = Signal()  # a page has given its room to one plot, or taken it back

    def __init__(self, study: Study, appearance: Appearance, worker: Worker) -> None:
        super().__init__()
        self.appearance, self.worker = appearance, worker
        self.document = Document(study, self)
        self.inputs: set[Path] = set()  # the files that this window has read, which no export may replace
        self.step: Step | None = None  # the course's step that is on screen
        self.withholding = False  # its question is open, and nothing may show what that hides
        self._icons: dict[QAction | QAbstractButton, str] = {}
        self.appearance.changed.connect(self._recolour_icons)

    @classmethod
    def fresh(cls, study: Study, mode: Mode = Mode.SYSTEM) -> "AppContext":
        return cls(study, Appearance(mode), Worker())

    def snapshot(self) -> "AppContext":
        """The study as it is now, safe from further edits, on the same worker."""
        frozen = AppContext(self.study, self.appearance, self.worker)
        frozen.document.view_state = self.document.view_state
        return frozen

    @property
    def study(self) -> Study:
        return self.document.study

    @cached_property
    def loader(self) -> Loader:
        """The one loader. It is made on first use, so that a snapshot leaves no channel on the worker."""
        return Loader(self.document, self.worker)

    @property
    def pending_recipe(self) -> Recipe | None:
        """Generator settings that the user has entered, and whose points are yet to arrive."""
        return self.loader.pending if isinstance(self.loader.pending, Recipe) else None

    @property
    def lecturing(self) -> bool:
        """Presenting a lesson, which shows only the controls that it is about."""
        return self.appearance.presenting and self.step is not None

    def set_icon(self, owner: IconOwner, name: str) -> IconOwner:
        """Give an action or a button an icon that follows the theme."""
        self._icons[owner] = name
        owner.setIcon(icon(name, self.appearance.theme))
        return owner

    def _recolour_icons(self) -> None:
        for owner, name in self._icons.items():
            self.set_icon(owner, name)
