from dataclasses import replace

import numpy as np
import pytest

from knnstudio.data.examples import load_example
from knnstudio.data.tables.matching import read_like, with_test_table
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.roles import Roles, guess_target, to_dataset
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.metrics.definitions import Manhattan, Tangent
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.validation.splits import Scheme
from knnstudio.engine.voting import FirstClass, NearestMember
from knnstudio.engine.weights import Weighting
from knnstudio.labs.digits.comparison import (
    METRICS,
    SharedSetup,
    classify_drawing,
    classify_row,
    extra_k_for,
    obstacle,
    score_images,
)
from knnstudio.labs.digits.handwriting import Handwriting
from knnstudio.labs.digits.tangents import NAMES, MovedImage
from knnstudio.study.analyses import validation_setup
from knnstudio.study.analyses.comparison import candidate_models, comparison_key
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.study import Study
from tests import reference
from tests.samples import DRAWN_DIGITS


@pytest.fixture(scope="module")
def digits():
    return Study.of(*drain(load_example("digits")))


@pytest.fixture(scope="module")
def few(digits):
    return Study.of(digits.dataset.without(np.arange(48, len(digits.dataset))).with_new_fold_keys())


@pytest.fixture(scope="module")
def usps(public_data):
    table = drain(read_table(public_data / "zip.train.gz"))
    dataset, features = to_dataset(table, Roles(guess_target(table).name))
    test = drain(read_like(public_data / "zip.test.gz", dataset))
    return Study.of(with_test_table(dataset, test, features), features)


def scored(study):
    return drain(score_images(SharedSetup.of(study), extra_k_for(study.k), study.score_all))


def misread(study):
    """For each distance, the drawn digits that it gets wrong."""
    readings = {
        name: drain(classify_drawing(SharedSetup.of(study), 3, s)) for name, s in DRAWN_DIGITS.items()
    }
    return [
        [name for name, r in readings.items() if r.classes[r.by_metric[side].predicted] != name]
        for side in range(2)
    ]


@pytest.mark.parametrize(
    ("ties", "errors"), [(FirstClass(), [113, 111, 111]), (NearestMember(), [113, 110, 112])]
)
def test_usps_with_the_euclidean_distance(usps, ties, errors):
    study = usps.with_setting("splitting.scheme", Scheme.NONE).with_setting("model.vote_ties", ties)
    assert drain(error_curves(ValidationSetup.of(study), (1, 3, 5))).knn.test * 2007 == pytest.approx(errors)


def test_usps_with_the_tangent_distance(usps):
    found = scored(usps)
    euclidean, tangent = map(len, found.at(1).wrong)
    assert (len(found.actual), euclidean) == (2007, 113)
    assert tangent / 2007 <= 0.03


def test_drawn_digits_are_read_by_usps(usps):
    assert all(len(wrong) <= 1 for wrong in misread(usps))


def test_drawn_digits_are_read_by_the_bundled_digits(digits):
    assert all(len(wrong) <= 1 for wrong in misread(digits))


@pytest.mark.parametrize("weights", Weighting.all())
def test_the_scores_and_each_classified_image_follow_the_rules(few, weights):
    study = replace(few, k=4, model=Params(Manhattan(), weights=weights))
    found, parts = scored(study), split_rows(DataSplit.of(study))
    assert found.ks.tolist() == list(range(1, len(parts.training) + 1))
    readings = [drain(classify_row(found.setup, 4, found.ref(image))) for image in range(len(parts.test))]
    for side, metric in enumerate(METRICS):
        model = Params(metric, weights=weights)
        expected = reference.predict(parts.training, parts.test.x, found.ks, model)
        assert found.errors[side] == pytest.approx((expected != parts.test.y[:, None]).mean(axis=0))
        assert found.at(4).wrong[side].tolist() == np.flatnonzero(expected[:, 3] != parts.test.y).tolist()
        assert [reading.by_metric[side].predicted for reading in readings] == expected[:, 3].tolist()
        distance = reference.distances(parts.training.x, parts.training.categorical, parts.test.x[0], model)
        listed, nearest = readings[0].by_metric[side], np.argsort(distance)[:16]
        assert listed.distance == pytest.approx(distance[nearest])
        assert listed.weight == pytest.approx(reference.weights(distance, 4, model)[nearest])
        assert listed.shades.reshape(16, 64) == pytest.approx(study.dataset.x[listed.row_numbers - 1] / 16)


def test_a_training_row_is_not_its_own_neighbour(few):
    number = int(split_rows(DataSplit.of(few)).training_rows[0]) + 1
    reading = drain(classify_row(SharedSetup.of(few), 3, RowRef(number)))
    assert "left out" in reading.name
    assert all(number not in nearest.row_numbers for nearest in reading.by_metric)


def test_k_reaches_n_and_no_further(digits):
    study = digits.with_setting("splitting.holdout", 0.95)
    training = split_rows(DataSplit.of(study)).training
    everyone = scored(replace(study, k=len(training))).at(len(training))
    sizes = np.bincount(training.y)
    assert all((sizes[predicted] == sizes.max()).all() for predicted in everyone.predicted)
    with pytest.raises(InputError, match="there are only"):
        scored(replace(study, k=len(training) + 1))


def test_too_many_test_images_are_sampled_and_keep_their_row_numbers(digits, monkeypatch):
    for name, value in (("LONGEST_FULL_SCORING", 0), ("SAMPLED_SCORING", 0), ("LEAST_SAMPLE", 100)):
        monkeypatch.setattr(validation_setup, name, value)
    found = scored(digits)
    assert 50 < len(found.actual) < 200 and f"{len(found.actual)} of 449" in found.sample_note
    assert np.array_equal(found.x, digits.dataset.x[found.row_numbers - 1])
    assert scored(replace(digits, score_all=True)).sample_note == ""


def test_each_obstacle_has_its_reason_and_its_fix(digits):
    assert obstacle(digits) is None
    for study in (replace(digits, images=False), digits.with_setting("splitting.holdout", 0.0)):
        assert obstacle(study).fix(study) == digits
    assert "square image" in obstacle(digits.with_features(digits.features[1:])).text
    numbers = replace(digits.dataset, classes=(), y=digits.dataset.y.astype(float))
    assert "is a number" in obstacle(replace(digits, dataset=numbers)).text


def test_the_tangent_distance_is_offered_and_compared_for_images_only(digits):
    training = split_rows(DataSplit.of(digits)).training
    for images in (True, False):
        study = replace(digits, images=images)
        metrics = [model.metric for model in candidate_models(Params(), training, comparison_key(study)[1])]
        assert study.allows(Tangent()) == (Tangent() in metrics) == images


@pytest.mark.parametrize("scheme", [Scheme.FOLDS, Scheme.SUBSAMPLE, Scheme.LEAVE_ONE_OUT])
def test_cross_validation_under_the_tangent_distance_equals_a_loop(few, scheme):
    study = replace(few, model=Params(Tangent()), splitting=replace(few.splitting, scheme=scheme, draws=3))
    split, ks = DataSplit.of(study), (1, 4, 20)
    training, folds = split_rows(split).training, split.folds()
    keys = [np.arange(len(training))] if folds.of_row is None else folds.of_row
    errors = [
        reference.predict(training.take(~inside), training.x[inside], ks, study.model)
        != training.y[inside, None]
        for inside in (fold_of == fold for fold_of in keys for fold in np.unique(fold_of[fold_of >= 0]))
    ]
    expected = np.mean([each.mean(axis=0) for each in errors], axis=0)
    assert drain(error_curves(ValidationSetup.of(study), ks)).knn.cv.error == pytest.approx(expected)


@pytest.mark.parametrize("by_mass", [False, True])
@pytest.mark.parametrize(("paper", "ink"), [(0, 255), (1, -1)])
def test_a_handwriting_is_recovered_from_what_it_wrote(paper, ink, by_mass):
    written = Handwriting(28, paper, ink, 18, 16, 2.5, (13.0, 15.0), by_mass)
    found = Handwriting.of(np.array([written.write(strokes) for strokes in DRAWN_DIGITS.values()]))
    assert (found.side, found.paper, found.ink, found.by_mass) == (28, paper, ink, by_mass)
    assert found.centre == pytest.approx(written.centre, abs=0.25)
    assert found.height == pytest.approx(18, abs=1)
    assert found.pen == pytest.approx(2.5, rel=0.15)


def test_a_drawing_is_read_alike_wherever_and_however_large_it_is_drawn(digits):
    handwriting, strokes = Handwriting.of(digits.dataset.x), DRAWN_DIGITS["4"]
    small = [np.array(stroke) * 0.2 + (0.7, 0.05) for stroke in strokes]
    assert handwriting.write(small) == pytest.approx(handwriting.write(strokes), abs=1e-3)


@pytest.mark.parametrize("stroke", [[(0.3, 0.3)], [(0.1, 0.5), (0.9, 0.5)], [(-1e300, 0), (1e300, 5)]])
@pytest.mark.parametrize("blank", [False, True])
def test_a_dot_a_dash_and_blank_images_still_give_ink(digits, stroke, blank):
    handwriting = Handwriting.of(digits.dataset.x * (not blank))
    assert 0 < handwriting.shades(handwriting.write([stroke])).mean() < 0.3


def test_the_tangent_distance_forgives_a_shift(digits):
    parts = split_rows(DataSplit.of(digits.with_setting("splitting.holdout", 0.5)))
    shifted = np.roll(parts.test.x.reshape(-1, 8, 8), 1, axis=2).reshape(-1, 64)
    euclidean, tangent = (
        np.mean(drain(Knn(parts.training, Params(metric)).predict(shifted, digits.k)).value != parts.test.y)
        for metric in METRICS
    )
    assert euclidean > 0.25 and tangent < euclidean / 2


def test_each_tangent_does_what_its_name_says():
    down, across = np.indices((32, 32)) - 15.5
    found = MovedImage.of(np.exp(-((across / 4) ** 2) - (down / 7) ** 2), 0.05)

    def moments(image):
        terms = across, down, across**2, down**2, across * down
        return np.array([*(np.average(term, weights=image) for term in terms), image.sum()])

    moved = dict(zip(NAMES, found.moved, strict=True))
    changes = {
        name: np.sign((moments(image) - moments(found.image)).round(2)) for name, image in moved.items()
    }
    assert changes["Shift across"][:2].tolist() == [1, 0] and changes["Shift down"][:2].tolist() == [0, 1]
    assert changes["Scale"][2:4].tolist() == [1, 1] and changes["Axial shear"][2:4].tolist() == [1, -1]
    assert changes["Rotate"][4] == changes["Diagonal shear"][4] == changes["Thicken"][5] == 1
    assert moments(moved["Shift across"])[0] == pytest.approx(0.05 * 32 / 8, rel=0.2)


def test_a_blank_image_has_nowhere_to_move():
    found = MovedImage.of(np.zeros((8, 8)), 1)
    assert not found.moved.any() and not found.euclidean.any() and not found.tangent.any()
