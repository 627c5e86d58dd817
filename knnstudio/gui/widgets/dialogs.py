"""Questions and messages. None of them blocks: each calls back with its answer."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Chosen = Callable[[Path], None]


def tell(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    _box(parent, text, icon).open()


def ask(
    parent: QWidget, text: str, answers: Mapping[str, tuple[QMessageBox.ButtonRole, Callable[[], object]]]
) -> None:
    """The first answer is the default."""
    box = _box(parent, text, QMessageBox.Icon.Question)
    buttons = {box.addButton(name, role): run for name, (role, run) in answers.items()}
    box.setDefaultButton(next(iter(buttons)))
    box.finished.connect(lambda _: buttons.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()


def ask_to_open(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> None:
    dialog = _file_dialog(parent, title, chosen)
    dialog.setNameFilters([kinds, "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_to_save(parent: QWidget, title: str, name: str, chosen: Chosen) -> None:
    """The file keeps the suffix of `name`, whatever is typed."""
    suffix = Path(name).suffix

    def completed(path: Path) -> None:
        whole = path if path.suffix.lower() == suffix else path.with_name(path.name + suffix)
        if whole == path or not whole.exists():
            chosen(whole)
            return
        role = QMessageBox.ButtonRole
        answers = {
            "Cancel": (role.RejectRole, lambda: None),
            "Replace": (role.DestructiveRole, lambda: chosen(whole)),
        }
        ask(parent, f"{whole.name} already exists.", answers)

    dialog = _file_dialog(parent, title, completed)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"{suffix[1:].upper()} (*{suffix})")
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    dialog.open()


def ask_for_folder(parent: QWidget, title: str, chosen: Chosen) -> None:
    dialog = _file_dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def _box(parent: QWidget, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "kNN Studio", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def _file_dialog(parent: QWidget, title: str, chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", "")))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def finish() -> None:
        path = Path(dialog.selectedFiles()[0])
        QSettings().setValue("folder", str(path.parent))
        chosen(path)

    dialog.accepted.connect(finish)
    return dialog
