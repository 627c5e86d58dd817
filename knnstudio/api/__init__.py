"""The Python API: the window's engine as two estimators, saved studies, and the window itself."""

from knnstudio.api.estimators import KNNClassifier, KNNRegressor
from knnstudio.api.studies import load, show

__all__ = ["KNNClassifier", "KNNRegressor", "load", "show"]
