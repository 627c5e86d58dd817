"""The two kinds of named choice that settings are made of."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Self

from knnstudio.engine.errors import InputError


class Choice(StrEnum):
    """One of a closed set: its name on the command line and in files, its label, and what it does."""

    label: str
    summary: str

    def __new__(cls, value: str, label: str = "", summary: str = "") -> "Choice":
        member = str.__new__(cls, value)
        member._value_, member.label, member.summary = value, label, summary
        return member


@dataclass(frozen=True)
class Option:
    """One of an open set, such as the metrics. Defining a subclass that has a `name` registers it.

    An option has no state, so its instances are all equal, and files store only its name.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str]

    @classmethod
    def all(cls) -> list[Self]:
        """The registered options of this kind, in the order of their definitions."""
        own = [cls()] if "name" in vars(cls) else []
        return own + [option for kind in cls.__subclasses__() for option in kind.all()]

    @classmethod
    def named(cls, name: object) -> Self:
        for option in cls.all():
            if name in (option, option.name):
                return option
        names = ", ".join(option.name for option in cls.all())
        raise InputError(f"There is no {cls.__name__.lower()} called “{name}”. Choose from {names}.")

    def __str__(self) -> str:
        return self.name

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        from pydantic_core import core_schema  # slow to import, and only files need it

        as_name = core_schema.to_string_ser_schema()
        return core_schema.no_info_plain_validator_function(cls.named, serialization=as_name)
