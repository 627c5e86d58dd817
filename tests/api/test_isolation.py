"""The API as a guest in another program's process."""

USE = """
from knnstudio import KNNClassifier, KNNRegressor, load, show
import numpy as np, pandas as pd, pickle
x = np.random.default_rng(0).normal(size=(3000, 20))
model = KNNClassifier().fit(x, x[:, 0] > 0)
assert pickle.loads(pickle.dumps(model)).score(x, x[:, 0] > 0) > 0.7
model.kneighbors()
KNNRegressor().fit(x[:, :2], x[:, 2]).predict_grid((0, 1), (0, 1))
KNNRegressor(1).fit(pd.DataFrame({"a": ["p", "q"]}), [1, 2]).predict([["r"]])
try:
    KNNClassifier().predict(x)
except ValueError as error:
    print(error)
"""


def test_importing_the_package_imports_nothing_else(script):
    code = "import sys; before = set(sys.modules); import knnstudio; print(*set(sys.modules) - before)"
    assert script(code) == "knnstudio\n"


def test_it_works_without_scikit_learn(script):
    assert "not fitted yet" in script(f"import sys; sys.modules['sklearn'] = None\n{USE}")


def test_the_process_is_left_as_it_was(script):
    script(f"""
import gc, os, signal, sys, threading, warnings
import numpy as np, pandas, scipy.ndimage, scipy.spatial  # which add warning filters of their own
np.seterr(all="raise")
def state():
    handlers = [signal.getsignal(number) for number in signal.Signals]
    settings = np.geterr(), sys.getswitchinterval(), gc.isenabled(), dict(os.environ)
    return handlers, list(warnings.filters), threading.enumerate(), settings
before = state()
{USE}
assert state() == before
assert not {{"PySide6", "pyqtgraph", "sklearn"}} & set(sys.modules)
from threadpoolctl import threadpool_info, threadpool_limits
threadpool_limits(3, "blas")
model.predict(x)
assert {{each["num_threads"] for each in threadpool_info()}} == {{3}}
""")


def test_overlapping_calls_give_blas_its_threads_back(script):
    script("""
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
from knnstudio.engine.process import limited_threads
before = threadpool_info()
for first_ends_first in (True, False):
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        calls = [(one, limited_threads()), (other, limited_threads())]
        for thread, call in calls:
            thread.submit(call.__enter__).result()
        assert {each["num_threads"] for each in threadpool_info()} == {1}
        for thread, call in calls if first_ends_first else calls[::-1]:
            thread.submit(call.__exit__, None, None, None).result()
    assert threadpool_info() == before
""")
