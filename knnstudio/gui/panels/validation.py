"""How the model is tested."""

from PySide6.QtCore import Qt

from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import MAX_REPEATS, Scheme
from knnstudio.gui.context import AppContext
from knnstudio.gui.importing.table_files import TableFiles
from knnstudio.gui.widgets.basic import Picker, PickerItem, button, literal
from knnstudio.gui.widgets.forms import Form, NumberBox, options_of
from knnstudio.manual.glossary import explanation
from knnstudio.study.study import Study

MOST_GROUP_COLUMNS = 200
SHUFFLED, IN_ORDER = (None, False), (None, True)


def in_folds(study: Study) -> bool:
    return study.splitting.scheme is Scheme.FOLDS


class ValidationPanel(Form):
    """The side panel's controls for cross-validation and the test rows."""

    def __init__(self, context: AppContext, tables: TableFiles) -> None:
        super().__init__(context)
        document = context.document

        def holds_out(study: Study) -> bool:
            return study.dataset.is_table and study.dataset.test is None

        self.choice("Scheme", "splitting.scheme", options_of(Scheme), explanation("Scheme"))
        self.number("Folds", "splitting.folds", (2, 1000), explanation("Folds"), in_folds)
        self.number(
            "Repeats",
            "splitting.repeats",
            (1, MAX_REPEATS),
            explanation("Repeats"),
            lambda study: in_folds(study) and not study.splitting.in_order,
        )
        self.number(
            "Repeats",
            "splitting.draws",
            (2, MAX_REPEATS),
            "The number of random splits.",
            lambda study: study.splitting.scheme is Scheme.SUBSAMPLE,
        )
        self.choice("Score", "score", options_of(Score), explanation("Score"), lambda s: s.dataset.classes)

        split = Picker(self._split_by)
        self.add(
            "splitting.group",
            "Split",
            split,
            "Shuffle rows, cut the file into blocks, or keep related rows on one side of every split.",
            lambda study: study.dataset.is_table,
            lambda study: split.offer(_splits(study), (study.splitting.group, study.splitting.in_order)),
        )
        held = NumberBox(
            lambda v: document.set("splitting.holdout", v / 100, "Change hold-out", "holdout"), 0, 90, 5
        )
        held.setSuffix(" %")
        self.add(
            "splitting.holdout",
            "Hold out",
            held,
            explanation("Hold-out"),
            holds_out,
            lambda study: held.show_value(100 * study.splitting.holdout),
        )
        test_file = button("Use a test file…", "Test on a second table instead.", tables.choose_test_file)
        self.add("data.test_file", "", test_file, when=holds_out)
        drop = button("", "Go back to a hold-out.", tables.drop_test_file)
        self.add(
            "data.remove_test_file",
            "",
            drop,
            when=lambda study: study.dataset.is_table and study.dataset.test,
            show=lambda study: drop.setText(self._removal(study)),
        )
        self.number("Seed", "splitting.seed", (0, 2**31 - 1), explanation("Seed"))
        limit = self.number("Largest k", "k_limit", (0, 1_000_000), "Where the curves end.", step=50)
        limit.setSpecialValueText("Automatic")

    def _removal(self, study: Study) -> str:
        name = study.dataset.test.name if study.dataset.test else ""
        return "Remove " + literal(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 140))

    def _split_by(self, choice: tuple[str | None, bool]) -> None:
        group, in_order = choice

        def change(study: Study) -> Study:
            return study.in_blocks() if in_order else study.with_group(group)

        self._context.document.edit("Change the split", change)


def _splits(study: Study) -> list[PickerItem]:
    dataset = study.dataset
    columns = [*dataset.extras, *sorted(dataset.features, key=lambda column: not column.categorical)]
    return [
        ("Shuffled", SHUFFLED, "Rows are split at random, evenly by class."),
        (
            "Blocks, in order",
            IN_ORDER,
            "For time series: folds are stretches of the file, and its end is held out.",
        ),
        ("Keep together by", Picker.HEADING),
        *((f"By {column.name}", (column.name, False)) for column in columns[:MOST_GROUP_COLUMNS]),
    ]
