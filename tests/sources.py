"""Where the twins' source is, for the tests that read it."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
GLUE = {"__init__", "__main__", "base", "arrays"}


def maths_modules(twin):
    """A twin's mathematics is the modules directly inside its package, by name."""
    paths = Path(twin.__file__).parent.glob("*.py")
    return {path.stem: path for path in sorted(paths) if path.stem not in GLUE}
