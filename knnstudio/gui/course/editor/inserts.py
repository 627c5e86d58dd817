"""The menus that put a live value or a formula into a text."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from knnstudio.course.values import values_on
from knnstudio.gui.widgets.basic import literal

FORMULAS = {
    "In the line": "$x_i$",
    "On a line of its own": "$$y = f(x) + \\varepsilon$$",
    "A fraction, with live values": "$\\frac{n}{k} = \\frac{ {{n}} }{ {{k}} } = {{n_over_k}}$",
    "The kNN estimate": "$$\\hat f(x) = \\frac{1}{k} \\sum_{i \\in N_k(x)} y_i$$",
    "The kNN vote": "$$\\hat p_c(x) = \\frac{1}{k} \\sum_{i \\in N_k(x)} I(y_i = c)$$",
    "The Euclidean distance": "$$d(u, v) = \\sqrt{\\sum_j (u_j - v_j)^2}$$",
    "The mean squared error": "$$\\frac{1}{n} \\sum_{i=1}^n (y_i - \\hat y_i)^2$$",
}
VARIANTS = {
    "A value as a percentage": "test_error %",
    "A value at another k": "test_error k=1",
    "A value with another setting": "test_error model.scaling=none",
}


def fill_with_values(menu: QMenu, page: str, insert: Callable[[str], object]) -> None:
    menu.clear()
    for name, value in values_on(page).items():
        menu.addAction(literal(value.summary.rstrip(".")), partial(insert, f"{{{{{name}}}}}"))
    menu.addSeparator()
    for text, placeholder in VARIANTS.items():
        menu.addAction(text, partial(insert, f"{{{{{placeholder}}}}}"))


def fill_with_formulas(menu: QMenu, insert: Callable[[str], object]) -> None:
    for text, formula in FORMULAS.items():
        menu.addAction(text, partial(insert, formula))
