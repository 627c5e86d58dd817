"""Which rows an analysis scores: all of them or, where that would take long, a seeded sample."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.params import Params
from knnstudio.engine.sample import Sample
from knnstudio.engine.search.selection import query_seconds
from knnstudio.engine.validation.fold_keys import FoldKeys
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import Scheme, Splitter, Splitting
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.study import Study

# In estimated seconds, not measured ones, so that every machine scores the same rows.
LONGEST_FULL_SCORING = 6.0
SAMPLED_SCORING = 2.0
LEAST_SAMPLE = 1000


@dataclass(frozen=True)
class ValidationSetup:
    """Everything that errors depend on, apart from k. It is the cache key of the curves."""

    split: DataSplit
    model: Params
    score: Score
    score_all: bool

    @classmethod
    def of(cls, study: Study) -> "ValidationSetup":
        score = study.score if study.dataset.classes else Score.ERROR
        return cls(DataSplit.of(study), study.model, score, study.score_all)

    @property
    def error_name(self) -> str:
        if not self.split.dataset.classes:
            return "Mean squared error"
        return "Balanced error" if self.score is Score.BALANCED else "Misclassification rate"

    @property
    def constant_name(self) -> str:
        return "majority" if self.split.dataset.classes else "mean"

    @property
    def leaving_out_upsets_majority(self) -> bool:
        """Whether the largest classes are level, so that each row that is left out puts its own class behind.

        The majority's error then says nothing of always guessing one class, which its training error does.
        """
        splitting, training = self.split.splitting, split_rows(self.split).training
        if splitting.scheme is not Scheme.LEAVE_ONE_OUT or splitting.group or len(training.classes) < 2:
            return False
        second, most = np.sort(np.bincount(training.y, minlength=len(training.classes)))[-2:]
        return bool(most - second <= 1)

    @property
    def test_name(self) -> str:
        return "Hold-out" if self.split.splitting.holdout else "Test"

    def rows(self, k: int, effort: float = 1) -> "ScoredRows":
        """The rows to score when the search for k neighbours is run `effort` times."""
        parts, splitting = split_rows(self.split), self.split.splitting
        training, test = parts.training, parts.test
        per_query = query_seconds(training, self.model, k)
        passes = {Scheme.FOLDS: splitting.repeats, Scheme.SUBSAMPLE: splitting.draws / 4}
        seconds = effort * per_query * (len(training) * (1 + passes.get(splitting.scheme, 1)) + len(test))
        every_test_row = np.arange(len(test))
        if self.score_all or seconds <= LONGEST_FULL_SCORING or len(training) <= 2 * LEAST_SAMPLE:
            return ScoredRows(np.ones(len(training), bool), test, every_test_row, len(test))
        share = max(SAMPLED_SCORING / seconds, LEAST_SAMPLE / len(training))
        chosen = self.split.splitter().sampled(round(share * len(self.split.dataset)))
        splitter = Splitter(FoldKeys.issue(test.x, test.y, len(test.classes)), Splitting(seed=splitting.seed))
        test_index = every_test_row[splitter.sampled(max(LEAST_SAMPLE, round(share * len(test))))]
        return ScoredRows(chosen[parts.training_rows], test.take(test_index), test_index, len(test))


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """The rows to score: a mask over the `training` rows, and the `test` rows at `test_index`."""

    training: Array
    test: Sample
    test_index: Array
    test_total: int

    @property
    def note(self) -> str:
        """Empty unless rows were sampled."""
        if self.training.all() and len(self.test) == self.test_total:
            return ""
        test = f" and {len(self.test):,} of {self.test_total:,} test rows" if self.test_total else ""
        training = f"{int(self.training.sum()):,} of {len(self.training):,} training rows"
        return f"Scored on a seeded sample: {training}{test}. Neighbours come from all training rows."
