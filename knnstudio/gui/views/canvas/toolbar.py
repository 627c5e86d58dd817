"""The toolbar over the canvas: tools, classes, axes and overlays."""

from collections.abc import Callable, Hashable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QInputDialog, QMenu, QSizePolicy, QToolBar, QWidget

from knnstudio.data.dataset import Dataset
from knnstudio.data.tables.wording import counted, shortened
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.legend import class_icon
from knnstudio.gui.views.canvas.tools import ZOOM_PER_NOTCH, CanvasPointer, Tool
from knnstudio.gui.views.canvas.view import Canvas
from knnstudio.gui.widgets.basic import Picker, PickerItem, action, add_menu, literal, named, tip
from knnstudio.gui.widgets.forms import NumberBox, options_of
from knnstudio.manual.glossary import explanation
from knnstudio.study.study import MapOf, Overlay, Study, default_axes
from knnstudio.study.view_state import data_key

KEYED_CLASSES = 9
COMPONENTS, NO_AXIS = -1, -2


class CanvasBar(QToolBar):
    """The canvas's toolbar. It shows only the controls that suit the study and the chosen tool."""

    def __init__(self, context: AppContext, canvas: Canvas, pointer: CanvasPointer) -> None:
        super().__init__("Canvas")
        self._context, self._document = context, context.document
        self._canvas, self._pointer = canvas, pointer
        self._source: Hashable = None
        self._shown: Hashable = None
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._add_tools()
        self._add_classes()
        self._add_axes()
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self._add_view_controls()

    def _action(self, text: str, run: Callable[[], object], key: str, hint: str = "") -> QAction:
        """An action on the plot, where its key works even while the toolbar is hidden or overflows."""
        result = action(self, text, run, key, hint)
        self._canvas.plot.addAction(result)
        return result

    def _add_tools(self) -> None:
        group = QActionGroup(self)
        self.tools: dict[Tool, QAction] = {}
        for tool in Tool:
            each = self._action(tool.label, partial(self.use, tool), tool.label[0], tool.summary)
            each.setCheckable(True)
            self.tools[tool] = self._context.set_icon(each, tool.value)
            self.addAction(group.addAction(each))
        self._after_tools = self.addSeparator()

    def _add_classes(self) -> None:
        group = QActionGroup(self)
        self.classes: list[QAction] = []
        for index in range(KEYED_CLASSES):
            each = self._action("", partial(self._choose_class, index), str(index + 1), "Draw this class")
            each.setCheckable(True)
            self.classes.append(group.addAction(each))
            self.addAction(each)
            chip = self.widgetForAction(each)
            chip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            chip.customContextMenuRequested.connect(partial(self._rename, index))
        self._all_classes = named(Picker(self._choose_class, 10), "Class")
        self._class_picker = self.addWidget(self._all_classes)
        self.add_class = action(self, "Add Class", self._add_class, "Shift+A", "Add a class")
        self.rename = action(self, "Rename…", self._rename, "F2", "Rename the class")
        self._context.set_icon(self.add_class, "add")
        _name_on_button(self.add_class, False)
        self.addActions([self.add_class, self.rename])
        height = NumberBox(lambda value: setattr(self._pointer, "height", value), -1e12, 1e12, 0.5, 2)
        height.setPrefix("New y = ")
        height.setFixedWidth(150)
        named(height, "Target of new points", "The target value that new points get.")
        self._height = self.addWidget(height)

    def _add_axes(self) -> None:
        self.across, self.up = (Picker(partial(self._choose_axis, axis), 12) for axis in range(2))
        self.map_of = Picker(lambda value: self._document.set("canvas.map_of", value, "Change the map"), 15)
        names = {self.across: "Horizontal axis", self.up: "Vertical axis", self.map_of: "What the map shows"}
        self._axis_actions = [self.addWidget(named(picker, name, name)) for picker, name in names.items()]

    def _add_view_controls(self) -> None:
        menu = QMenu("Overlays", self, toolTipsVisible=True)
        self.overlays: dict[Overlay, QAction] = {}
        for overlay, key in zip(Overlay, "OPBLVKTM", strict=True):
            each = self._action(overlay.label, partial(self._toggle, overlay), key)
            each.setCheckable(True)
            self.overlays[overlay] = each
            menu.addAction(each)
        self._context.set_icon(add_menu(self, menu, "Choose what is drawn over the map."), "layers")
        self.pin = self._action("Pin", self._pin, "Ctrl+B", "Pin this fit, to see it beside others")
        self.fit = self._action("Fit", self._canvas.fit, "F", "Fit the view to the data")
        self.addActions([self._context.set_icon(self.pin, "pin"), self._context.set_icon(self.fit, "fit")])
        self._action("Zoom In", lambda: self._pointer.zoom(ZOOM_PER_NOTCH), "+")
        self._action("Zoom Out", lambda: self._pointer.zoom(1 / ZOOM_PER_NOTCH), "-")

    def use(self, tool: Tool) -> None:
        self._pointer.tool = tool
        self._canvas.hover(None)
        self.refresh()

    def refresh(self) -> None:
        study, pointer = self._context.study, self._pointer
        dataset, theme = study.dataset, self._context.appearance.theme
        step, presenting = self._context.step, self._context.appearance.presenting
        invited = step.draws if step else not (dataset.is_table or presenting)
        if (source := (data_key(study), study.lesson, study.step, invited)) != self._source:
            self._source = source
            pointer.tool = Tool.DRAW if invited else Tool.INSPECT
        if not study.drawable or (self._context.lecturing and not invited):
            pointer.tool = Tool.INSPECT
        pointer.label = min(pointer.label, max(len(dataset.classes) - 1, 0))
        data = self._source, dataset.classes, study.features, tuple(map(study.applies, Overlay))
        state = data, study.canvas, pointer.tool, pointer.label, theme
        if state == self._shown:
            return
        self._shown = state
        for tool, each in self.tools.items():
            each.setVisible(study.drawable)
            each.setChecked(tool is pointer.tool)
        crowded = dataset.is_table or len(dataset.classes) > 4
        for each in (*self.tools.values(), self.pin, self.fit):
            _name_on_button(each, not crowded)
        self._canvas.plot.viewport().setCursor(Qt.CursorShape.CrossCursor)
        for overlay, each in self.overlays.items():
            each.setVisible(study.applies(overlay))
            each.setChecked(overlay in study.canvas.overlays)
            each.setText(overlay.label_for(bool(dataset.classes)))
            each.setToolTip(tip(explanation(each.text())))
        adding = pointer.tool in (Tool.DRAW, Tool.SPRAY)
        self._after_tools.setVisible(adding and (bool(dataset.classes) or len(study.canvas.axes) == 2))
        self._show_classes(dataset.classes if adding else ())
        self._height.setVisible(adding and not dataset.classes and len(study.canvas.axes) == 2)
        self._show_axes(study, len(study.features) > 1 and dataset.is_table and not adding)

    def _show_classes(self, classes: tuple[str, ...]) -> None:
        metrics, label = self.fontMetrics(), self._pointer.label
        for index, each in enumerate(self.classes):
            each.setVisible(index < len(classes))
            if index < len(classes):
                name = classes[index]
                short = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 60)
                each.setText(literal(shortened(name)))
                each.setIconText(literal(short))
                _name_on_button(each, len(classes) <= 4 or len(name) <= 2)
                each.setIcon(class_icon(index, self._context.appearance.theme))
                hint = f"Draw the class {shortened(name)} ({index + 1}). Right-click to rename it."
                each.setToolTip(tip(hint))
                each.setChecked(index == label)
        self._class_picker.setVisible(len(classes) > KEYED_CLASSES)
        self._all_classes.offer([(name, index) for index, name in enumerate(classes)], label)
        for each in (self.add_class, self.rename):
            each.setVisible(bool(classes))

    def _show_axes(self, study: Study, wanted: bool) -> None:
        axes = study.canvas.axes
        applicable = True, bool(axes), not study.shows_everything
        for each, applies in zip(self._axis_actions, applicable, strict=True):
            each.setVisible(wanted and applies)
        if wanted:
            features: list[PickerItem] = [(study.dataset.features[f].name, f) for f in study.features]
            components = [] if default_axes(study.dataset, study.features) else [("PC1 and PC2", COMPONENTS)]
            self.across.offer([*components, *features], axes[0] if axes else COMPONENTS)
            target = f"{study.dataset.target} (target)", NO_AXIS
            self.up.offer([target, *features], axes[1] if len(axes) > 1 else NO_AXIS)
            self.map_of.offer(options_of(MapOf), study.canvas.map_of)

    def _choose_axis(self, axis: int, feature: int) -> None:
        study = self._context.study
        others = (f for f in study.features if f != feature)
        new = [*study.canvas.axes, NO_AXIS][:2] if study.canvas.axes else [NO_AXIS, next(others)]
        if new[1 - axis] == feature:  # choosing the other axis's feature swaps them
            new[1 - axis] = new[axis] if new[axis] != NO_AXIS else next(others)
        new[axis] = feature
        axes = () if feature == COMPONENTS else tuple(f for f in new if f != NO_AXIS)
        self._document.set("canvas.axes", axes, "Change the axes")

    def _pin(self) -> None:
        self._document.edit("Pin the fit", Study.with_pin)
        fits = counted(len(self._context.study.pins), "fit")
        self._context.said.emit(f"{fits} pinned in the Side by side tab.")

    def _toggle(self, overlay: Overlay) -> None:
        shown = self.overlays[overlay].isChecked()
        text = f"{'Show' if shown else 'Hide'} {overlay.label}"
        self._document.edit(text, lambda study: study.with_overlay(overlay, shown))

    def _choose_class(self, index: int) -> None:
        self._pointer.label = index
        self.refresh()

    def _add_class(self) -> None:
        self._document.edit_dataset("Add a class", Dataset.with_new_class)
        self._choose_class(len(self._context.study.dataset.classes) - 1)

    def _rename(self, clicked: int | None = None, _: QPoint | None = None) -> None:
        index = self._pointer.label if clicked is None else clicked

        def rename(name: str) -> None:
            self._document.edit_dataset("Rename a class", lambda data: data.with_class_renamed(index, name))

        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Rename Class")
        dialog.setLabelText("Name:")
        dialog.setTextValue(self._context.study.dataset.classes[index])
        dialog.textValueSelected.connect(rename)
        dialog.open()


def _name_on_button(entry: QAction, shown: bool) -> None:
    entry.setPriority(QAction.Priority.NormalPriority if shown else QAction.Priority.LowPriority)
