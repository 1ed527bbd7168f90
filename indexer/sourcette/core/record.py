"""Frozen dataclasses for modules on the path of `grep` and other short commands.

Importing `dataclasses` or `typing` takes longer than a selective search, so those modules
declare their values with `Record` and guard type-only imports with `TYPE_CHECKING = False`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(frozen_default=True)
class Record:
    """A frozen value whose fields are its class's annotations."""

    if TYPE_CHECKING:
        _fields: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(cls.__annotations__)
        setattr(cls, "__match_args__", cls._fields)  # noqa: B010

    def __init__(self, *values: Any, **named: Any) -> None:
        # A walk makes several for each file, and passing `strict` would add a third to the time.
        self.__dict__.update(zip(self._fields, values))  # noqa: B905
        if named or len(values) != len(self._fields):
            self.__dict__.update(named)
            wrong = [name for name in named if name not in self._fields]
            wrong += [name for name in self._fields if not hasattr(self, name)]
            if wrong or len(values) > len(self._fields):
                raise TypeError(f"{type(self).__name__}: unknown or missing: {', '.join(wrong)}")

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def replace(self, **changes: Any) -> Self:
        return type(self)(**(self.as_dict() | changes))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.as_dict() == other.as_dict()

    def __hash__(self) -> int:
        return hash((type(self), *self.as_dict().values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.as_dict().items())
        return f"{type(self).__name__}({fields})"
