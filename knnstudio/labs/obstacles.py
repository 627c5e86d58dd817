"""What labs need of a study. Each check gives None, or the reason with a change that meets the need."""

from dataclasses import replace

from knnstudio.data.generators import default_recipe, generate, truth_of
from knnstudio.data.recipe import Recipe
from knnstudio.data.tables.wording import counted
from knnstudio.engine.metrics.definitions import Euclidean
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.data_split import DataSplit
from knnstudio.study.study import Study


def without_truth(study: Study, need: str) -> Advice | None:
    """`need` says what the lab wants the truth for."""
    if study.knows_truth:
        return None
    if study.dataset.recipe:
        everything = tuple(range(len(study.dataset.features)))
        text = f"{need} The truth is known only with every feature switched on."
        return Advice(text, "Switch them on", lambda s: s.with_features(everything))
    return _example(study, f"{need} Only a generator knows its truth and can draw more data.")


def known_recipe(study: Study) -> Recipe:
    """For a study that `without_truth` has passed."""
    assert study.dataset.recipe
    return study.dataset.recipe


def without_two_classes(study: Study, need: str) -> Advice | None:
    """For a study that `without_truth` has passed."""
    return None if truth_of(known_recipe(study)).class_count == 2 else _example(study, need, "mixture")


def without_rows(study: Study, least: int) -> Advice | None:
    if len(study.dataset) >= least:
        return None
    text = f"This lab needs at least {counted(least, 'training point')}."
    if recipe := study.dataset.recipe:
        return _resized(text, recipe, default_recipe(recipe.generator).n)
    return _example(study, f"{text} Draw some on the Explore tab, or take an example.")


def beyond_simulation(study: Study, most: int) -> Advice | None:
    """For labs that fit the study's k to many new training sets of its size."""
    recipe = known_recipe(study)
    if recipe.n > most:
        return _resized(f"This lab fits many training sets, so it stops at {most:,} points.", recipe, most)
    return k_above(study, recipe.n, f"a training set has only {counted(recipe.n, 'point')}")


def too_many_rows(study: Study, most: int, offered: int) -> Advice | None:
    """For labs that show every training row. Generated data is offered at the size `offered`."""
    if training_rows(study) <= most:
        return None
    text = f"This lab shows every training point, so it stops at {most:,}."
    recipe = study.dataset.recipe
    return _resized(text, recipe, offered) if recipe else _example(study, text)


def outside_the_plane(study: Study) -> Advice | None:
    numeric = tuple(at for at, feature in enumerate(study.dataset.features) if not feature.categorical)
    if len(study.features) == 2 and set(study.features) <= set(numeric):
        return None
    text = "This lab draws in a plane, so it needs just two features, both numeric."
    if len(numeric) >= 2:
        return Advice(text, "Use the first two", lambda s: s.with_features(numeric[:2]))
    return Advice(text, "Use the mixture example", lambda s: _generated(s, default_recipe("mixture")))


def needs_euclidean(text: str) -> Advice:
    return Advice(text, "Use the Euclidean distance", lambda s: s.with_setting("model.metric", Euclidean()))


def k_above_rows(study: Study) -> Advice | None:
    rows = max(1, training_rows(study))
    return k_above(
        study, rows, f"there {'is' if rows == 1 else 'are'} only {counted(rows, 'training point')}"
    )


def k_above(study: Study, most: int, reason: str) -> Advice | None:
    if study.k <= most:
        return None
    return Advice(f"k is {study.k:,}, but {reason}.", f"Set k to {most:,}", lambda s: replace(s, k=most))


def training_rows(study: Study) -> int:
    """How many there are, without splitting them, which can take long."""
    rows = len(study.dataset)
    return rows - round(rows * DataSplit.of(study).splitting.holdout)


def _example(study: Study, text: str, generator: str = "") -> Advice:
    generator = generator or ("mixture" if study.dataset.classes else "sine")
    return Advice(text, f"Use the {generator} example", lambda s: _generated(s, default_recipe(generator)))


def _resized(text: str, recipe: Recipe, n: int) -> Advice:
    return Advice(text, f"Use {n:,} points", lambda s: _generated(s, replace(recipe, n=n)))


def _generated(study: Study, recipe: Recipe) -> Study:
    return study.with_generated(generate(recipe))
