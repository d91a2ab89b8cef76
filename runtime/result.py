"""What every result shares: JSON, rows for a data frame, and a notebook display."""

import decimal
import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Union, get_args, get_origin, get_type_hints

# Field metadata. A COUNT of maps goes into JSON as a decimal string; a HIDDEN field stays out.
# Declare both with `repr=False`, since Python refuses to print a very long int.
COUNT = {"json": "decimal"}
HIDDEN = {"json": "hidden"}

Row = dict[str, str | int | float | bool | None]

_ROWS_IN_A_NOTEBOOK = 20


class Result:
    """The base of every command's result: a frozen dataclass whose fields are its JSON keys."""

    __slots__ = ()

    # Set by the top package, which holds the pictures.
    draw: ClassVar[Callable[["Result"], Any]]

    def plot(self) -> Any:
        """Return the picture that answers this result's question, as a matplotlib figure."""
        return Result.draw(self)

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints, as plain dicts and lists."""
        document: dict[str, Any] = plain(self)
        return document

    def rows(self) -> list[Row]:
        """Return the result's main table, ready for `pandas.DataFrame`."""
        return [self._summary()]

    def _summary(self) -> Row:
        scalar = str | int | float | None
        return {k: v for k, v in _json_fields(self) if isinstance(v, scalar)}

    def _repr_html_(self) -> str:
        summary, rows = self._summary(), self.rows()
        page = _table([summary])
        if rows and rows != [summary]:
            page += _table(rows[:_ROWS_IN_A_NOTEBOOK])
        if len(rows) > _ROWS_IN_A_NOTEBOOK:
            page += f"<p>{len(rows) - _ROWS_IN_A_NOTEBOOK:,} more in <code>.rows()</code></p>"
        return page


class YesOrNo(Result):
    """A result that answers a question, so that `assert result` would pass whatever the answer."""

    __slots__ = ()

    def __bool__(self) -> bool:
        name = type(self).__name__
        raise TypeError(f"this {name} is neither true nor false; read the field with its answer")


def plain(value: Any) -> Any:
    """Return `value` in the types that JSON has."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict | Mapping):
        return {key: plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {key: plain(item) for key, item in _json_fields(value)}
    if isinstance(value, Fraction):
        return str(value)
    if isinstance(value, tuple | list):
        return list(map(plain, value))
    return value.tolist()


def restored(kind: Any, value: Any) -> Any:
    """Undo `plain`: return the value of the annotated type `kind`. Hidden fields are not restored.

    >>> restored(dict[str, tuple[Fraction, ...]] | None, {"dog": ["1/2"]})
    {'dog': (Fraction(1, 2),)}
    """
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if value is None or origin in (Any, int, float, str, bool):
        return value
    if origin in (Union, UnionType):
        options = [part for part in parts if part is not NoneType]
        return restored(options[0], value) if len(options) == 1 else value
    if is_dataclass(origin):
        hints = _hints(origin)
        return kind(**{name: restored(hints[name], item) for name, item in value.items()})
    if hasattr(origin, "_fields"):
        return kind(*map(restored, _hints(origin).values(), value))
    if parts and isinstance(value, dict):
        return {key: restored(parts[1], item) for key, item in value.items()}
    if origin is tuple and parts and parts[-1] is not ...:
        return tuple(map(restored, parts, value))
    if parts and isinstance(value, list):
        return (tuple if origin is tuple else list)(restored(parts[0], item) for item in value)
    # What is left, such as a fraction, an enumeration or a map, is made from its plain form.
    return value if origin is Literal else origin(value)


_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def digits(number: int) -> str:
    """Return a natural number in decimal, however long it is."""
    exact = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX)

    # Halving keeps the conversion near linear; `Decimal(number)` alone is quadratic.
    def convert(part: int) -> decimal.Decimal:
        half = part.bit_length() // 2
        if half < 4096:
            return decimal.Decimal(part)
        return exact.fma(convert(part >> half), exact.power(2, half), convert(part % (1 << half)))

    return str(convert(number))


def _json_fields(record: Any) -> Iterable[tuple[str, Any]]:
    for field in fields(record):
        value = getattr(record, field.name)
        if field.metadata == COUNT and value is not None:
            yield field.name, digits(value)
        elif field.metadata != HIDDEN:
            yield field.name, value


def _table(rows: list[Row]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        texts = ("" if cell is None else html.escape(str(cell)) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", row.values()) for row in rows)
    # The classes stop a notebook from reading `$…$` in users' symbols as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{line("th", rows[0])}{body}</table>'
