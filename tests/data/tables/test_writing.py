import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.table import Pasted
from knnstudio.data.tables.writing import write_csv
from knnstudio.engine.progress import drain


def written(columns):
    stream = io.StringIO()
    write_csv(stream, columns)
    return stream.getvalue()


def test_numbers_stay_numbers_and_formulas_are_guarded():
    columns = [
        ("=k", np.array([1, -2, 3])),
        ("error", np.array([0.1 + 0.2, np.nan, -1.0])),
        ("label", ["-1", "@home", "a,b"]),
        ("mixed", [None, np.float64(0.5), "\tx"]),
    ]
    assert written(columns) == (
        "'=k,error,label,mixed\n1,0.30000000000000004,-1,\n-2,,'@home,0.5\n3,-1.0,\"a,b\",'\tx\n"
    )


@given(st.lists(st.floats(-1e100, 1e100) | st.just(np.nan), min_size=1, max_size=30))
def test_floats_come_back_exactly(values):
    table = drain(read_table(Pasted(written([("x", np.array(values)), ("y", [1.5] * len(values))]))))
    np.testing.assert_array_equal(table.values[:, 0], values)


def test_guarded_text_comes_back_unchanged():
    labels = ["=1+1", "+", "-x", "@a", "'=b", "'c", "<=50K", 'say "x"'] * 2
    table = drain(read_table(Pasted(written([("-x", np.arange(16) / 2), ("=y", labels)]))))
    assert table.names == ["-x", "=y"]
    assert [table.columns[1].text(code) for code in table.values[:, 1]] == labels
