"""The live values of the lab on images."""

from collections.abc import Callable

from knnstudio.engine.errors import InputError
from knnstudio.labs.digits import comparison
from knnstudio.labs.digits.comparison import METRICS, ClassifiedImage, ScoredImages, SharedSetup
from knnstudio.labs.digits.tangents import MovedImage
from knnstudio.study.live_values import LiveValue, Request
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


def _setup(study: Study) -> SharedSetup:
    if obstacle := comparison.obstacle(study):
        raise InputError(obstacle.text)
    return SharedSetup.of(study)


def _scoring(study: Study, _: ViewState) -> Request:
    return comparison.score_images, _setup(study), comparison.extra_k_for(study.k), study.score_all


def _chosen_image(study: Study, view: ViewState) -> Request:
    if view.strokes:
        return comparison.classify_drawing, _setup(study), study.k, view.strokes
    if view.row is None:
        raise InputError("No image is chosen.")
    return comparison.classify_row, _setup(study), study.k, view.row


def _mistakes(side: int) -> LiveValue:
    def read(study: Study, scored: ScoredImages) -> int | None:
        return len(scored.at(study.k).wrong[side]) if study.k in scored.ks else None

    return LiveValue(f"The test images that the {METRICS[side].label} distance gets wrong.", read, _scoring)


def _of_moved(summary: str, read: Callable[[MovedImage], float]) -> LiveValue:
    def rounded(study: Study, image: ClassifiedImage) -> str:
        return f"{read(MovedImage.of(image.shades, study.labs.digits.move)):.2f}"  # as in the picture

    return LiveValue(summary, rounded, _chosen_image)


VALUES = {
    "move": LiveValue("How far the image is moved, α.", lambda study, _: study.labs.digits.move),
    "test_images": LiveValue("The number of test images scored.", lambda _, s: len(s.actual), _scoring),
    **{f"{metric.name}_mistakes": _mistakes(side) for side, metric in enumerate(METRICS)},
    "euclidean_moved": _of_moved("The Euclidean distance to a moved image.", lambda m: m.euclidean.max()),
    "tangent_moved": _of_moved("The largest tangent distance to a moved image.", lambda m: m.tangent.max()),
}
