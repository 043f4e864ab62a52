"""How an option is declared and checked. The command line is generated from these declarations."""

import inspect
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any, Literal, Self

from genekin.core.errors import InputError, listing, suggestion

Kind = Literal["text", "source", "integer", "number", "flag", "repeated", "sources"]


@dataclass(frozen=True)
class Spec:
    help: str
    kind: Kind = "text"
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    low: float = 0
    high: float = float("inf")


def option(default: Any, help: str, kind: Kind = "text", **details: Any) -> Any:
    """Declare an option. A `source` is a path, or from Python also an object in memory."""
    return field(default=default, metadata={"spec": Spec(help, kind, **details)})


def choice(help: str, *choices: str) -> Any:
    """Declare an option whose default is the first choice."""
    return option(choices[0], help, choices=choices)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checks every field against its declaration."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            value = declared.default if value is None else _checked(declared, value)
            object.__setattr__(self, declared.name, value)

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        names = [declared.name for declared in fields(cls)]
        for name in given.keys() - set(names):
            raise InputError(f"There is no option {name!r}.{suggestion(name, names)} See help() for the list.")
        return cls(**given)

    @classmethod
    def specs(cls) -> dict[str, tuple[Spec, Any]]:
        """Each option's declaration and default, a command's own before the shared ones."""
        declared = {each.name: each for each in fields(cls)}
        names = [name for base in cls.__mro__ for name in inspect.get_annotations(base)]
        return {name: (declared[name].metadata["spec"], declared[name].default) for name in names}

    def record(self) -> dict[str, Any]:
        """The values, as JSON holds them."""
        return {declared.name: _plain(getattr(self, declared.name)) for declared in fields(self)}


def _checked(declared: Any, value: Any) -> Any:
    spec, flag = declared.metadata["spec"], flag_of(declared.name)
    if spec.kind == "repeated":
        if isinstance(value, dict):
            return tuple(f"{key}={item}" for key, item in value.items())
        several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(str(item) for item in (value if several else [value]))
    if spec.kind == "sources":
        return tuple(value) if isinstance(value, list | tuple) else (value,)
    if spec.kind in ("integer", "number"):
        whole = spec.kind == "integer"
        if not isinstance(value, Integral if whole else Real) or not spec.low <= float(value) <= spec.high:
            span = f"of at least {spec.low}" if spec.high == float("inf") else f"from {spec.low} to {spec.high}"
            raise InputError(f"{flag} takes a {'whole ' * whole}number {span}, not {value!r}.")
        return int(float(value)) if whole else float(value)
    if spec.choices:
        for allowed in spec.choices:
            if str(value).casefold() == allowed.casefold():
                return allowed
        raise InputError(f"{flag} cannot be {value!r}. Choose from {listing(spec.choices, 20)}.")
    return os.fspath(value) if isinstance(value, PurePath) else value


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return os.fspath(value) if isinstance(value, PurePath) else f"<{type(value).__name__}>"
