"""kNN Studio: explore k-nearest neighbours.

The Python API is imported on first use, since the command line starts here and must handle Ctrl+C at once.
"""

__version__ = "0.1.0"
__all__ = ["KNNClassifier", "KNNRegressor", "load", "show"]

TYPE_CHECKING = False  # type checkers go by the name, and `typing` is slow to import
if TYPE_CHECKING:
    from knnstudio.api.estimators import KNNClassifier, KNNRegressor
    from knnstudio.api.studies import load, show
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'knnstudio' has no attribute {name!r}")
        from knnstudio import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
