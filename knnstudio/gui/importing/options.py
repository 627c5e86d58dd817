"""The controls for how a file is read."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLabel, QWidget

from knnstudio.data.tables.table import NO_HEADER, WHITESPACE, ReadOptions
from knnstudio.gui.widgets.basic import column, named, row

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", WHITESPACE: "Spaces", "|": "Bar |", ":": "Colon"}
DECIMAL_MARKS = {".": "Point", ",": "Comma"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "cp1252": "Windows-1252",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "mac-roman": "Mac Roman",
    "cp850": "DOS Western (850)",
}
HEADER_ROWS = {NO_HEADER: "None"} | {line: f"Line {line}" for line in range(1, 201)}


def narrow_box(name: str, characters: int = 10) -> QComboBox:
    """A combo box whose width doesn't follow its longest entry."""
    policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
    return named(QComboBox(sizeAdjustPolicy=policy, minimumContentsLength=characters), name)


class OptionPicker(QWidget):
    """A labelled choice whose first entry leaves it to detection, and shows what that found."""

    def __init__(self, label: str, choices: dict[Any, str]) -> None:
        super().__init__()
        self.box = narrow_box(label.replace("&", ""))
        self.offer(choices)
        caption = QLabel(label)
        caption.setBuddy(self.box)
        self.setLayout(column(caption, self.box, spacing=2))

    @property
    def value(self) -> Any:
        return self.box.currentData()

    def offer(self, choices: dict[Any, str]) -> None:
        self._choices = choices
        self.box.clear()
        self.box.addItem("Detect", None)
        for value, text in choices.items():
            self.box.addItem(text, value)

    def show_detected(self, value: Any) -> None:
        known = value is not None and self.value is None
        self.box.setItemText(0, f"{self._choices.get(value, value)} (detected)" if known else "Detect")


class OptionsBar(QWidget):
    """The row of reading options. `changed` says whether the columns may have become other ones."""

    changed = Signal(bool)

    def __init__(self, pasted: bool) -> None:
        super().__init__()
        self.sheet = OptionPicker("S&heet", {})
        self.separator = OptionPicker("&Separator", SEPARATORS)
        self.decimal = OptionPicker("&Decimal mark", DECIMAL_MARKS)
        self.encoding = OptionPicker("&Encoding", ENCODINGS)
        self.header_row = OptionPicker("Header &row", HEADER_ROWS)
        fields = "sheet", "separator", "decimal", "encoding", "header_row"
        self._pickers: dict[str, OptionPicker] = {field: getattr(self, field) for field in fields}
        self.setLayout(row(*self._pickers.values()))
        for picker in self._pickers.values():
            picker.box.activated.connect(partial(self._note_choice, picker))
        self.sheet.hide()
        if pasted:
            self.encoding.hide()

    def options(self) -> ReadOptions:
        return ReadOptions(**{field: picker.value for field, picker in self._pickers.items()})

    def show_detected(self, options: ReadOptions) -> None:
        for field, picker in self._pickers.items():
            picker.show_detected(getattr(options, field))

    def show_workbook(self, sheets: tuple[str, ...]) -> None:
        if sheets and self.sheet.isHidden():
            self.sheet.offer({name: name for name in sheets})
            self.sheet.show()
            self.separator.hide()
            self.encoding.hide()

    def _note_choice(self, picker: OptionPicker, _: int) -> None:
        if picker is self.sheet:
            self.header_row.box.setCurrentIndex(0)
        self.changed.emit(picker is not self.decimal)
