"""The engine's model behind scikit-learn's estimator interface, which needs no scikit-learn."""

import inspect
from importlib import import_module
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from knnstudio.api.inputs import as_floats, as_rows, known_targets, sklearn_exception
from knnstudio.api.schema import Schema
from knnstudio.data.tables.limits import MAX_MAGNITUDE
from knnstudio.data.tables.wording import counted, listed
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.quadtree import prediction_map
from knnstudio.engine.metrics.definitions import Minkowski
from knnstudio.engine.nearest_rows import nearest_other_rows, nearest_rows
from knnstudio.engine.params import OPTIONS, Params
from knnstudio.engine.process import limited_threads
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.tally import Prediction


class Estimator:
    """What the classifier and the regressor share. X is an array, a list of rows or a data frame."""

    n_features_in_: int
    feature_names_in_: Array

    def __init__(
        self,
        k: int = 5,
        *,
        metric: str | None = None,
        p: float | None = None,
        scaling: str = "none",
        weights: str = "uniform",
        vote_ties: str = "first",
    ) -> None:
        """The parameters are the command line's options. Without `metric`, the distance is Euclidean,
        or Minkowski if `p` is given. A new `k` applies at once, and the others at the next `fit`.
        """
        self.k, self.metric, self.p = k, metric, p
        self.scaling, self.weights, self.vote_ties = scaling, weights, vote_ties

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a copy of the rows. Those without a target are left out, with a warning."""
        params, _ = self._params(), _count("k", self.k)
        rows = as_rows(X)
        schema, x = Schema.learn(rows)
        labelled, targets = known_targets(y, len(x))
        codes, classes = self._encoded(targets)
        # Classes are named by their places, so that tied votes follow the order of `classes_`.
        names = () if classes is None else tuple(map(str, range(len(classes))))
        sample = Sample(x if len(labelled) == len(x) else x[labelled], codes, schema.categorical, names)
        return self._adopt(sample, params, schema, labelled, classes, list(getattr(rows, "columns", ())))

    def predict(self, X: Any) -> Array:
        """(m,) predicted classes or numbers."""
        return self._decoded(self._predict(X).value)

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """(m, k) distances to the nearest training rows, and those rows' positions in what `fit` got.

        Among tied rows the earlier come first. Without X, each training row's neighbours other than itself.
        """
        knn = self._fitted()
        k = _count("k", self.k) if n_neighbors is None else _count("n_neighbors", n_neighbors)
        x = None if X is None else self._queries(X)
        with limited_threads():
            distances, rows = nearest_other_rows(knn, k) if x is None else nearest_rows(knn, x, k)
        return (distances, self._positions[rows]) if return_distance else self._positions[rows]

    def predict_grid(
        self, x_range: tuple[float, float], y_range: tuple[float, float], shape: tuple[int, int] = (512, 512)
    ) -> Array:
        """Predictions at the centres of `shape` (rows, columns) cells. Row 0 is at the start of `y_range`."""
        knn = self._fitted()
        if self.n_features_in_ != 2 or knn.sample.categorical.any():
            has = f"{counted(self.n_features_in_, 'feature')}, {knn.sample.categorical.sum()} categorical"
            raise InputError(f"A grid needs a model of two numeric features, but this one has {has}.")
        for ends in (x_range, y_range):
            if np.shape(ends) != (2,) or not -MAX_MAGNITUDE <= ends[0] < ends[1] <= MAX_MAGNITUDE:
                raise InputError(f"A range must be two finite numbers, the lower first, not {ends!r}.")
        if np.shape(shape) != (2,):
            raise InputError(f"shape must be (rows, columns), not {shape!r}.")
        rows, columns = (_count("Each side of shape", side) for side in shape)
        left, right, bottom, top = map(float, (*x_range, *y_range))
        grid, plane = Grid(left, right, bottom, top, columns, rows), Plane.along((0, 1), np.zeros(2))
        with limited_threads():
            return self._decoded(drain(prediction_map(knn, _count("k", self.k), plane, grid)).value)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy for classes and R² for numbers, over the rows that have a target."""
        predicted = self.predict(X)
        rows, targets = known_targets(y, len(predicted))
        if sample_weight is not None and np.shape(sample_weight) != predicted.shape:
            raise InputError("sample_weight must have one value for each row.")
        weights = None if sample_weight is None else np.asarray(sample_weight, float)[rows]
        return self._score(targets, predicted[rows], weights)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := sorted(params.keys() - self.get_params()):
            raise InputError(f"There is no parameter {listed(unknown)}, only {listed([*self.get_params()])}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        usual = inspect.signature(type(self)).parameters
        chosen = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if name == "k" or repr(value) != repr(usual[name].default)
        )
        return f"{type(self).__name__}({', '.join(chosen)})"

    def __sklearn_tags__(self) -> Any:
        # By name, so that the standalone app's build doesn't take it for a dependency.
        utils, classifies = import_module("sklearn.utils"), isinstance(self, KNNClassifier)
        return utils.Tags(
            estimator_type="classifier" if classifies else "regressor",
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags() if classifies else None,
            regressor_tags=None if classifies else utils.RegressorTags(),
            input_tags=utils.InputTags(allow_nan=True),
        )

    def _params(self) -> Params:
        given = {name: getattr(self, name) for name in OPTIONS}
        named: dict[str, Any] = {
            name: OPTIONS[name].named(str(value).lower())
            for name, value in given.items()
            if value is not None
        }
        if self.p is None:
            return Params(**named)
        if not isinstance(self.p, Real):
            raise InputError(f"p must be a number, not {self.p!r}.")
        if not named.setdefault("metric", Minkowski()).takes_p:
            raise InputError(f"p is the power of the Minkowski distance, but metric is {self.metric}.")
        return Params(**named, p=float(self.p))

    def _adopt(
        self,
        sample: Sample,
        params: Params,
        schema: Schema,
        positions: Array,
        classes: Array | None,
        labels: list[Any],
    ) -> Self:
        """Become the model of this sample, whose rows were at `positions` under the column `labels`."""
        with limited_threads():
            self._knn = Knn(sample, params)
        self._schema, self._positions, self.n_features_in_ = schema, positions, len(schema.columns)
        if classes is not None:
            self.classes_ = classes
        vars(self).pop("feature_names_in_", None)
        if labels and all(isinstance(label, str) for label in labels):
            self.feature_names_in_ = np.array(labels, object)
        return self

    def _fitted(self) -> Knn:
        if not hasattr(self, "_knn"):
            error = sklearn_exception("NotFittedError", InputError)
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._knn

    def _queries(self, X: Any) -> Array:
        return self._schema.encode(as_rows(X), type(self).__name__)

    def _predict(self, X: Any, *, probabilities: bool = False) -> Prediction:
        knn, x = self._fitted(), self._queries(X)
        with limited_threads():
            return drain(knn.predict(x, _count("k", self.k), probabilities=probabilities))

    def _encoded(self, targets: Array) -> tuple[Array, Array | None]:
        """The targets as the engine takes them, and the classes if they are classes."""
        raise NotImplementedError

    def _decoded(self, values: Array) -> Array:
        raise NotImplementedError

    def _score(self, targets: Array, predicted: Array, weights: Array | None) -> float:
        raise NotImplementedError


class KNNClassifier(Estimator):
    """A k-nearest-neighbour classifier: it predicts the class with most weight among the k nearest rows.

    After `fit` it has `classes_`, `n_features_in_` and, from a data frame, `feature_names_in_`.
    """

    classes_: Array

    def predict_proba(self, X: Any) -> Array:
        """(m, classes): each class's share of the neighbours' weight, in the order of `classes_`."""
        return np.asarray(self._predict(X, probabilities=True).probabilities)

    def _encoded(self, targets: Array) -> tuple[Array, Array]:
        if targets.dtype.kind == "f" and (as_floats(targets, "y") % 1).any():
            raise InputError("y is continuous. Use KNNRegressor, or give classes as whole numbers or text.")
        try:
            classes = (
                np.array(sorted(set(targets)), object) if targets.dtype == object else np.unique(targets)
            )
        except TypeError as error:
            raise InputError("Unknown label type: y must be all numbers or all text.") from error
        return np.searchsorted(classes, targets), classes

    def _decoded(self, values: Array) -> Array:
        return self.classes_[values]

    def _score(self, targets: Array, predicted: Array, weights: Array | None) -> float:
        if isinstance(targets[0], str) != isinstance(predicted[0], str):
            raise InputError(f"y has labels like {targets[0]!r}, but the classes are like {predicted[0]!r}.")
        return float(np.average(targets == predicted, weights=weights))


class KNNRegressor(Estimator):
    """A k-nearest-neighbour regressor: it predicts the weighted mean target of the k nearest rows.

    After `fit` it has `n_features_in_` and, from a data frame, `feature_names_in_`.
    """

    def _encoded(self, targets: Array) -> tuple[Array, None]:
        if targets.dtype.kind not in "biuf":
            try:
                targets = targets.astype(object).astype(float)
            except (TypeError, ValueError) as error:
                raise InputError("Regression needs numbers in y. For classes, use KNNClassifier.") from error
        return as_floats(targets, "y"), None

    def _decoded(self, values: Array) -> Array:
        return np.array(values, float)

    def _score(self, targets: Array, predicted: Array, weights: Array | None) -> float:
        y, _ = self._encoded(targets)
        error = np.average((y - predicted) ** 2, weights=weights)
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        return float(1 - error / variance if variance else not error)


def _count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number from 1, not {value!r}.")
    return int(value)
