"""The Help menu's windows."""

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMessageBox, QWidget

from knnstudio import __version__
from knnstudio.gui.widgets import dialogs
from knnstudio.gui.widgets.basic import column
from knnstudio.gui.widgets.table_view import TableView

GESTURES = [
    ("Add a point, or pin the probe", "Click"),
    ("Move a point, or pan", "Drag"),
    ("Pan with any tool", "Shift+drag"),
    ("Delete a point", "Right-click"),
    ("Zoom", "Wheel"),
    ("Hide or show part of a plot", "Click its legend entry"),
    ("Maximise a plot", "Double-click its title"),
    ("Reach the canvas by keyboard", "Tab"),
    ("Move the probe on the canvas", "Arrows; faster with Ctrl"),
    ("Use the tool at the probe", "Enter or Space"),
    ("Delete the point at the probe", "Delete"),
    ("Pan by keyboard", "Shift+arrows"),
    ("Choose the class to draw", "1 to 9"),
    ("Change k on the slider", "Arrows, Page Up and Down"),
    ("Step through a course", "Page Down and Up; arrows when presenting"),
]


def show_shortcuts(window: QWidget) -> None:
    """The keys are read from the actions themselves, so the list can't go stale."""
    native, actions = QKeySequence.SequenceFormat.NativeText, window.findChildren(QAction)
    keyed = {each.shortcut().toString(native): each.text().replace("&", "").rstrip("…") for each in actions}
    keyed |= {key: name.split()[0] for key, name in keyed.items() if name.startswith(("Undo ", "Redo "))}
    entries = [*GESTURES, *sorted((name, key) for key, name in keyed.items() if key and not key.isdigit())]
    table = TableView("Shortcuts")
    table.show_numbers([("To", [name for name, _ in entries]), ("Use", [key for _, key in entries])])
    table.horizontalHeader().setStretchLastSection(True)
    dialog = dialogs.Dialog(window, "Shortcuts", dialogs.Button.Close)
    dialog.setLayout(column(table, dialog.buttons, margins=10))
    dialog.resize(460, 600)
    dialog.open()


def show_manual(window: QWidget, book: str) -> None:
    from knnstudio.gui.shell.manual import ManualWindow

    (window.findChild(ManualWindow) or ManualWindow(window)).show_book(book)


def show_about(window: QWidget) -> None:
    text = (
        f"kNN Studio {__version__}\n\nExplore k-nearest neighbours, exactly and at once.\n\n"
        "Built on Qt for Python (LGPL), pyqtgraph, NumPy, SciPy and pandas. It never uses the network."
    )
    dialogs.tell(window, text, QMessageBox.Icon.Information)
