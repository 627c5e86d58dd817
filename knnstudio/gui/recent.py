"""The files that were opened or saved last."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu

from knnstudio.gui.widgets.basic import literal

MOST_RECENT = 8


def recent_files() -> list[Path]:
    stored = QSettings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue("recent", [str(each) for each in paths][:MOST_RECENT])


def fill_with_recent(menu: QMenu, open_file: Callable[[Path], None]) -> None:
    menu.clear()
    for path in recent_files():
        menu.addAction(literal(f"{path.name}  –  {path.parent}"), partial(open_file, path))
    if menu.isEmpty():
        menu.addAction("No Recent Files").setEnabled(False)
