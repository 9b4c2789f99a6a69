"""Copy immutable values to the other process: take each apart into simpler values, and rebuild it there.

An instance of a subclass arrives as its base class, so no method that a student wrote comes with it.
"""

import re
import sys
from collections import namedtuple
from collections.abc import Callable, ItemsView, KeysView, Mapping, Sequence, ValuesView
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from pathlib import Path, PurePath
from types import EllipsisType, NotImplementedType
from typing import Any

import numpy
import torch

DTYPES = {
    str(dtype): dtype
    for dtype in vars(torch).values()
    # torch crashes on a buffer that is said to be quantized.
    if isinstance(dtype, torch.dtype)
    and re.fullmatch(r"torch\.(bool|(u?int|b?float|complex)(8|16|32|64|128))", str(dtype))
}
TYPES_BY_NAME = {kind.__name__: kind for kind in (bool, int, float, str, bytes, list, tuple, dict, set)}
PLAIN_TYPES = (str, bytes, int, float, complex, bool, type(None), date, datetime, timedelta)
TABLE_PARTS = ("data", "index", "columns", "index_names", "column_names")
NUMPY_KINDS = "biufcUS"  # Numbers and text. An array of objects holds pointers.

Parts = tuple[str, Sequence[Any]]  # A key of `BUILDERS` or `COLLECTION_BUILDERS`, and its arguments.


def take_apart(value: Any) -> Parts | None:
    """Return the name of the value's kind and its parts, or None if it is no immutable plain value.

    >>> take_apart(range(3)), take_apart(len)
    (('range', (0, 3, 1)), None)
    """
    match value:
        case torch.Size():
            return "size", value
        case tuple() if type(value).__module__ == "torch.return_types":
            return "torch-result", (type(value).__name__, *value)
        case tuple():
            return "tuple", value
        case numpy.generic() if value.dtype.kind in NUMPY_KINDS:
            return "numpy-scalar", (value.dtype.str, value.item())
        case int():
            return "int", (hex(value),)  # Python refuses to read a very long number in decimal.
        case float():
            return "same", (float.__float__(value),)
        case str():
            return "same", (str.__str__(value),)
        case bytes():
            return "same", (bytes(memoryview(value)),)
        case complex():
            return "complex", (value.real, value.imag)
        case Fraction():
            return "fraction", (value.numerator, value.denominator)
        case Decimal():
            return "decimal", (str(value),)
        case range() | slice():
            return type(value).__name__, (value.start, value.stop, value.step)
        case frozenset():
            return "frozenset", tuple(value)
        case Mapping():
            return "mapping", flatten(value)
        case KeysView():
            return "keys", tuple(value)
        case ValuesView():
            return "values", tuple(value)
        case ItemsView():
            return "items", tuple(value)
        case PurePath():
            return "path", (str(value),)
        case datetime() | date():
            return "datetime" if isinstance(value, datetime) else "date", (value.isoformat(),)
        case timedelta():
            return "timedelta", (value.days, value.seconds, value.microseconds)
        case re.Pattern():
            return "pattern", (value.pattern, value.flags)
        case torch.dtype() | torch.device():
            return type(value).__name__, (str(value),)
        case EllipsisType() | NotImplementedType():
            return repr(value), ()
        case type() if value in TYPES_BY_NAME.values():
            return "type", (value.__name__,)
    return _table_parts(value) if "pandas" in sys.modules else None


def build(kind: str, parts: Sequence[Any]) -> Any:
    """Undo `take_apart`."""
    if kind in COLLECTION_BUILDERS:
        return COLLECTION_BUILDERS[kind](*parts)
    return BUILDERS[kind](*map(require_plain, parts))


def require_plain(value: Any) -> Any:
    """Return a value, or raise unless it is a number, a text, a date or a tuple of those.

    All that arrives goes through this or `require_type` before a library gets it. Given another object,
    numpy would take an attribute of it for a memory address, and pandas would call it.
    """
    if type(value) is tuple:
        return tuple(map(require_plain, value))
    return value if isinstance(value, numpy.generic) else require_type(value, *PLAIN_TYPES)


def require_type(value: Any, *kinds: type) -> Any:
    """Return a value, or raise unless its class is one of these. A subclass is refused."""
    if type(value) not in kinds:
        raise TypeError(f"a message has a {type(value).__name__} where a {kinds[0].__name__} belongs")
    return value


def flatten(mapping: Mapping[Any, Any]) -> list[Any]:
    """Turn a mapping into the list `[key, value, key, value, ...]`."""
    return list(chain.from_iterable(mapping.items()))


def unflatten(parts: Sequence[Any]) -> dict[Any, Any]:
    """Undo `flatten`."""
    return dict(zip(parts[::2], parts[1::2], strict=True))


def numpy_dtype(name: str) -> numpy.dtype[Any]:
    """Return the numpy dtype of this name, or raise unless it holds numbers or text."""
    if (dtype := numpy.dtype(str(name))).kind not in NUMPY_KINDS:
        raise TypeError(f"{dtype} holds neither numbers nor text")
    return dtype


@lru_cache(maxsize=64)
def named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    """Make a named tuple class with these fields."""
    return namedtuple(name, fields, rename=True)


def _torch_result(name: str, *items: Any) -> Any:
    [kind] = [kind for kind in torch.return_types.all_return_types if kind.__name__ == require_plain(name)]
    return kind(items)


def _table_parts(value: Any) -> Parts | None:
    import pandas

    if not isinstance(value, pandas.Series | pandas.DataFrame):
        return None
    frame = pandas.DataFrame(value)
    tight = frame.to_dict("tight")
    table = tuple(_lists_to_tuples(tight[part]) for part in TABLE_PARTS), tuple(map(str, frame.dtypes))
    return ("series", (value.name, *table)) if isinstance(value, pandas.Series) else ("table", table)


def _lists_to_tuples(value: Any) -> Any:
    """Replace lists with tuples, which `require_plain` accepts. The first item says whether it was a list."""
    if not isinstance(value, list | tuple):
        return value
    return isinstance(value, list), *map(_lists_to_tuples, value)


def _restore_lists(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    return (list if value[0] else tuple)(map(_restore_lists, value[1:]))


def _table(parts: tuple[Any, ...], dtypes: tuple[str, ...]) -> Any:
    import pandas

    tight = dict(zip(TABLE_PARTS, map(_restore_lists, parts), strict=True))
    table = pandas.DataFrame.from_dict(tight, "tight")
    return table.astype(dict(zip(table.columns, dtypes, strict=True)))


# These only store their parts, so the parts need not be plain data.
COLLECTION_BUILDERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "torch-result": _torch_result,
    "slice": slice,
    "frozenset": lambda *items: frozenset(items),
    "mapping": lambda *parts: unflatten(parts),
    "keys": lambda *keys: dict.fromkeys(keys).keys(),
    "values": lambda *values: dict(enumerate(values)).values(),
    "items": lambda *items: dict(items).items(),
}
BUILDERS: dict[str, Callable[..., Any]] = {
    "same": lambda value: value,
    "size": lambda *sizes: torch.Size(sizes),
    "numpy-scalar": lambda dtype, item: numpy_dtype(dtype).type(item),
    "int": lambda digits: int(digits, 16),
    "complex": complex,
    "fraction": Fraction,
    "decimal": Decimal,
    "range": range,
    "path": Path,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "timedelta": timedelta,
    "pattern": re.compile,
    "dtype": DTYPES.__getitem__,
    "device": torch.device,
    "Ellipsis": lambda: ...,
    "NotImplemented": lambda: NotImplemented,
    "type": TYPES_BY_NAME.__getitem__,
    "series": lambda name, *table: _table(*table).iloc[:, 0].rename(name),
    "table": _table,
}
