"""The differential table: the `ROWS` of every module in this folder."""

from importlib import import_module
from pkgutil import iter_modules

TABLE = [
    row for part in iter_modules(__path__) for row in import_module(f"{__name__}.{part.name}").ROWS
]
