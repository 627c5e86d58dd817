"""Which search suits which metric, and what a query then costs."""

from knnstudio.engine.arrays import Array
from knnstudio.engine.metrics.fitted import FittedMetric, Norm
from knnstudio.engine.metrics.tangent import TangentDistance
from knnstudio.engine.params import Params
from knnstudio.engine.sample import Sample
from knnstudio.engine.search.exhaustive import Search
from knnstudio.engine.search.indexed import IndexedSearch, Method, query_nanoseconds
from knnstudio.engine.search.tangent import SHORTLIST, TangentSearch


def search_for(metric: FittedMetric, points: Array, counts: Array | None, method: Method | None) -> Search:
    if isinstance(metric, Norm):
        return IndexedSearch(metric, points, counts, method)
    if isinstance(metric, TangentDistance):
        return TangentSearch(metric, points, counts, method)
    return Search(metric, points, counts)


def query_seconds(sample: Sample, params: Params, k: int) -> float:
    """A rough cost of finding one query's neighbours, the same on every machine."""
    nominal, measuring = sample.categorical | params.metric.only_matches, 0.0
    if (power := params.metric.power(params.p)) is None:
        return len(sample) * (30 + 5 * len(nominal)) * 1e-9
    if params.metric.needs_images:
        k, measuring = max(k, SHORTLIST), min(len(sample), SHORTLIST) * (600 + 7.0 * len(nominal))
    return (min(query_nanoseconds(len(sample), nominal, power, k).values()) + measuring) * 1e-9
