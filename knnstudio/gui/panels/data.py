"""Where the data comes from: a generator, a drawing, an example or a file."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker

from knnstudio.data.dataset import Dataset
from knnstudio.data.examples import EXAMPLES
from knnstudio.data.generators import GENERATORS, MAX_ROWS, blank, default_recipe, generating
from knnstudio.data.recipe import Recipe
from knnstudio.data.tables.wording import counted, shortened
from knnstudio.gui.context import AppContext
from knnstudio.gui.importing.table_files import TableFiles
from knnstudio.gui.panels.features import FeatureList
from knnstudio.gui.widgets.basic import Picker, PickerItem, boxed, button, label, row, tip
from knnstudio.gui.widgets.forms import Form, NumberBox, When
from knnstudio.study.study import Study

SOURCES: list[PickerItem] = [
    ("Generated", Picker.HEADING),
    *((entry.label, ("generator", key), entry.summary) for key, entry in GENERATORS.items()),
    ("Draw your own", Picker.HEADING),
    ("Blank: classes", ("blank", True), "An empty plane to draw classes on."),
    ("Blank: regression", ("blank", False), "An empty plot to draw y against x on."),
    ("Tables", Picker.HEADING),
    *((example.label, ("example", key), example.summary) for key, example in EXAMPLES.items()),
    ("Open a file…", ("file", None), "CSV, text or a spreadsheet."),
]


class DataPanel(Form):
    """The side panel's controls for the data's source, a generator's recipe and a table's features."""

    def __init__(self, context: AppContext, tables: TableFiles) -> None:
        super().__init__(context)
        self._tables = tables

        self.source = Picker(self._choose)
        self.source.setAccessibleName("Source")
        hint = "Generated data, a blank canvas, an example or your own table."
        self.add("data.source", "", self.source, hint, show=self._show_source)
        self._add_generator_controls()
        self._add_table_controls()

    def _add_generator_controls(self) -> None:
        def number(text: str, field: str, hint: str, when: When, *shape: Any) -> None:
            box = NumberBox(
                lambda value: self._vary(f"Change {text.lower()}", field, **{field: value}), *shape
            )
            self.add(f"data.{field}", text, box, hint, when, partial(self._show_recipe, field, box))

        def generated(study: Study) -> bool:
            return study.dataset.recipe is not None

        def has(feature: str) -> When:
            return lambda study: (
                (recipe := study.dataset.recipe) and getattr(GENERATORS[recipe.generator], feature)
            )

        number("Points", "n", "The number of training points, n.", generated, 1, MAX_ROWS, 50)
        number("Noise", "noise", "", generated, 0, 1, 0.05, 2)
        number("Classes", "class_count", "The number of classes.", has("class_counts"), 2, 8)
        sample = button("New sample", "Draw other points from the same truth (N).", self.new_sample)
        population = button(
            "New population", "Draw a new truth, and points from it (Shift+N).", self.new_population
        )
        self.add(
            "data.sample",
            "",
            boxed(row(sample, population)),
            when=generated,
            show=lambda study: population.setVisible(bool(has("random_truth")(study))),
        )

    def _add_table_controls(self) -> None:
        summary, features = label("", "muted", wrap=True), FeatureList(self._context)
        hint = "Read the table again with other choices."
        change = button("Target and columns…", hint, self._tables.reimport)

        def summarise(study: Study) -> None:
            summary.setText(_summary(study.dataset))

        def has_choice(study: Study) -> bool:
            return study.dataset.is_table and len(study.dataset.features) > 1

        self.add("data.summary", "", summary, when=lambda study: not study.dataset.recipe, show=summarise)
        self.add("data.columns", "", change, when=lambda study: self._tables.can_reimport(study.dataset))
        self.add("features", "", features, when=has_choice, show=features.show_study)

    def new_sample(self) -> None:
        if recipe := self._recipe():
            self._vary("New sample", None, sample=recipe.sample + 1)

    def new_population(self) -> None:
        if (recipe := self._recipe()) and GENERATORS[recipe.generator].random_truth:
            self._vary("New population", None, population=recipe.population + 1, sample=0)

    def _recipe(self) -> Recipe | None:
        return self._context.pending_recipe or self._context.study.dataset.recipe

    def _vary(self, text: str, gesture: Hashable, **changes: Any) -> None:
        if recipe := self._recipe():
            self._generate(replace(recipe, **changes), text, gesture)

    def _generate(self, recipe: Recipe, text: str, gesture: Hashable = None) -> None:
        def adopt(dataset: Dataset) -> None:
            self._context.document.edit(text, partial(self._moved_to, dataset), gesture)

        self._context.loader.load("Generating", generating(recipe), adopt, recipe)

    def _moved_to(self, dataset: Dataset, study: Study) -> Study:
        """Another source is a detour from a lesson, whose text is about its own, unless it offers that."""
        moved, step = study.with_generated(dataset), self._context.step
        stays = moved.dataset.series_id is study.dataset.series_id or (
            step and "data.source" in step.controls
        )
        return moved if stays else replace(moved, lesson=None, step=0)

    def _choose(self, source: tuple[str, Any]) -> None:
        kind, key = source
        if kind == "generator":
            self._generate(default_recipe(key), f"Generate {GENERATORS[key].label}")
        elif kind == "blank":
            self._context.document.edit(
                "Clear the canvas", partial(self._moved_to, blank(classification=key))
            )
        elif kind == "example":
            self._tables.open_example(key)
        elif kind == "file":
            self._show_source(self._context.study)
            self._tables.choose_file()

    def _show_source(self, study: Study) -> None:
        dataset = study.dataset
        examples = [key for key, example in EXAMPLES.items() if example.credit in dataset.notes]
        if dataset.recipe:
            self.source.offer(SOURCES, ("generator", dataset.recipe.generator))
        elif not dataset.is_table:
            self.source.offer(SOURCES, ("blank", bool(dataset.classes)))
        elif examples:
            self.source.offer(SOURCES, ("example", examples[0]))
        else:
            self.source.offer([*SOURCES[:-1], (dataset.name, ("open", None)), SOURCES[-1]], ("open", None))

    def _show_recipe(self, field: str, box: NumberBox, study: Study) -> None:
        recipe = self._recipe() or study.dataset.recipe
        assert recipe
        if field == "noise":
            entry = GENERATORS[recipe.generator]
            with QSignalBlocker(box):
                if (box.minimum(), box.maximum()) != entry.noise[::2]:
                    box.setRange(*entry.noise[::2])
            box.setToolTip(tip(entry.noise_means + "."))
        box.show_value(getattr(recipe, field))


def _summary(dataset: Dataset) -> str:
    task = counted(len(dataset.classes), "class", "classes") if dataset.classes else "regression"
    if not dataset.is_table:
        return f"{counted(len(dataset), 'point')}, {task}."
    return f"{counted(len(dataset), 'row')}. Target: {shortened(dataset.target)} ({task})."
