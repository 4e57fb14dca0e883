"""The one place where the reference package reaches for the fast twin or for `plot`."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

PACKAGES = {"reference": "twinlearn", "fast": "twinlearn_fast"}


def default_twin() -> str:
    """The fast twin where numpy is installed, and otherwise the reference."""
    return "fast" if find_spec("numpy") else "reference"


def load_twin(name: str) -> ModuleType:
    """The package of the twin called "reference" or "fast"."""
    return import_module(PACKAGES[name])


def load_plot() -> ModuleType:
    """The figures module."""
    require_extra("plot", "matplotlib")
    return import_module("twinlearn_fast.plot")


def require_extra(extra: str, package: str) -> None:
    """Raise an ImportError that says how to install an extra, unless its package is there."""
    if not find_spec(package):
        raise ImportError(
            f"This needs {package}, from the extra twinlearn[{extra}]: "
            f'run pip install ".[{extra}]" in the twinlearn folder, or pip install {package}.',
            name=package,
        )
