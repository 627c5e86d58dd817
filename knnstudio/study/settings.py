"""A study's settings as plain data, for lessons and study files. Reading them validates them."""

from dataclasses import fields, make_dataclass, replace
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter, ValidationError

from knnstudio.data.generators import MAX_ROWS
from knnstudio.engine.errors import InputError
from knnstudio.study.study import MAX_PINS, Study, default_axes, image_side

T = TypeVar("T")
Plain = dict[str, Any]

_FIELDS = [field for field in fields(Study) if field.name != "dataset"]
_Settings = make_dataclass("Settings", [(field.name, field.type) for field in _FIELDS])


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Inside a tuple, a dataclass takes the adapter's configuration.
    return TypeAdapter(tuple[kind], config=ConfigDict(extra="forbid", allow_inf_nan=False))


def to_plain(value: object) -> Plain:
    """Any dataclass of settings, as what JSON can hold."""
    plain: Plain = _adapter(cast(Any, type(value))).dump_python((value,), mode="json")[0]
    return plain


def from_plain(kind: type[T], plain: object) -> T:
    try:
        value: T = _adapter(cast(Any, kind)).validate_python((plain,))[0]
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:])) or kind.__name__
        raise InputError(f"{where}: {first['msg'].removeprefix('Value error, ').rstrip('.')}.") from error
    return value


def settings_of(study: Study) -> Plain:
    plain = to_plain(_Settings(*(getattr(study, field.name) for field in _FIELDS)))
    plain["canvas"]["overlays"].sort()
    return plain


def with_settings(study: Study, changes: Plain) -> Study:
    """The study with these settings, which may be only some, nested as `settings_of` nests them."""
    changed = replace(study, **vars(from_plain(_Settings, merged(settings_of(study), changes))))
    _check(changed)
    return changed


def merged(base: Plain, changes: Plain) -> Plain:
    nested = (key for key in changes if isinstance(changes[key], dict) and isinstance(base.get(key), dict))
    return base | changes | {key: merged(base[key], changes[key]) for key in nested}


def _check(study: Study) -> None:
    """Check the ranges and cross-references that the types can't express."""
    dataset, features, axes = study.dataset, study.features, study.canvas.axes
    if not features or list(features) != sorted(set(features) & set(range(len(dataset.features)))):
        raise InputError("features: They aren't among the data's columns.")
    in_use = len(set(axes) & set(features)) == len(axes) <= 2
    if not in_use or (not axes and default_axes(dataset, features)):
        raise InputError("canvas.axes: They aren't among the features.")
    if not (1 <= study.k <= 10 * MAX_ROWS and 0 <= (study.k_limit or 0) <= 10 * MAX_ROWS):
        raise InputError("k: It is out of range.")
    if len(study.pins) > MAX_PINS:
        raise InputError(f"pins: There are more than {MAX_PINS}.")
    if study.images and not image_side(dataset, features):
        raise InputError("images: The features aren't a square of pixels.")
