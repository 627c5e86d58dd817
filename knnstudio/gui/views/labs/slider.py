"""A slider for one of a lab's settings."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from knnstudio.engine.arrays import Array
from knnstudio.gui.context import AppContext
from knnstudio.gui.widgets.basic import boxed, ignore_passing_wheel, label, named, row
from knnstudio.gui.widgets.forms import Form, When, always
from knnstudio.labs.monte_carlo import nearest
from knnstudio.study.study import Study


def add_slider(
    context: AppContext,
    form: Form,
    text: str,
    path: str,
    notches: Array,
    reading: Callable[[float], str],
    hint: str,
    when: When = always,
) -> None:
    """A slider over the values `notches`, followed by a `reading` of the setting. A drag is one undo step."""
    slider, shown = named(QSlider(Qt.Orientation.Horizontal), text, hint), label()
    slider.setRange(0, len(notches) - 1)
    slider.setPageStep(4)
    slider.setFixedWidth(170)
    ignore_passing_wheel(slider)
    drag: Hashable = None

    def begin_drag() -> None:
        nonlocal drag
        drag = object()

    def slide(notch: int) -> None:
        gesture = drag if slider.isSliderDown() else path
        context.document.set(path, notches[notch].item(), f"Change {text.lower()}", gesture)

    def show(study: Study) -> None:
        with QSignalBlocker(slider):
            slider.setValue(nearest(notches, study.setting(path)))
        shown.setText(reading(study.setting(path)))

    slider.sliderPressed.connect(begin_drag)
    slider.valueChanged.connect(slide)
    holder = boxed(row(slider, shown, spacing=8))
    form.add(path, text, holder, hint, when, show)
    holder.setAccessibleName("")  # the name belongs to the slider
