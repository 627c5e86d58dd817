"""Questions and messages. None of them blocks: each calls back with its answer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

Chosen = Callable[[Path], None]
Answer = tuple[str, Callable[[], object]]  # a button's text, and what it does
Button = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    """A dialog with standard `buttons` for the caller to lay out. It deletes itself when it closes."""

    def __init__(self, parent: QWidget | None, title: str, buttons: Button) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(buttons)
        self.buttons.rejected.connect(self.reject)


def tell(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    _box(parent, text, icon).open()


def ask(
    parent: QWidget,
    text: str,
    risky: Answer,
    safe: Answer | None = None,
    cancel: str = "Cancel",
    riskier: Answer | None = None,
) -> None:
    """Ask before something is lost. The default is the `safe` answer, or else to cancel."""
    box, role = _box(parent, text, QMessageBox.Icon.Question), QMessageBox.ButtonRole
    answers: dict[object, Callable[[], object]] = {
        box.addButton(name, role.DestructiveRole): act for name, act in filter(None, (risky, riskier))
    }
    default = box.addButton(cancel, role.RejectRole)
    if safe:
        default = box.addButton(safe[0], role.AcceptRole)
        answers[default] = safe[1]
    box.setDefaultButton(default)
    box.finished.connect(lambda _: answers.get(box.clickedButton(), lambda: None)())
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
        else:
            ask(parent, f"{whole.name} already exists.", risky=("Replace", lambda: chosen(whole)))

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
