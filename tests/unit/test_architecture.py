"""Imports run one way, and each twin needs only what it says."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import twinlearn
import twinlearn_fast

LAYERS = {"core": 0, "datasets": 2, "tables": 3, "course": 3, "cli": 4, "__main__": 5}
MATHS = 1


def sources(package):
    root = Path(package.__file__).parent
    return [
        pytest.param(
            path, path.relative_to(root).with_suffix("").parts[0], id=str(path.relative_to(root))
        )
        for path in sorted(root.rglob("*.py"))
    ]


def imports(path):
    """Every dotted name that a file imports, at any depth, split into its parts."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize(("path", "part"), sources(twinlearn))
def test_the_reference_imports_the_standard_library_and_lower_layers(path, part):
    for top, *rest in imports(path):
        if top == "twinlearn":
            other = rest[0] if rest else "__init__"
            lower = LAYERS.get(other, MATHS) < LAYERS.get(part, MATHS)
            assert lower or other == part or not {part, other} & LAYERS.keys(), rest
        else:
            assert top in sys.stdlib_module_names or (top, path.name) == ("sklearn", "estimator.py")


@pytest.mark.parametrize(("path", "part"), sources(twinlearn_fast))
def test_the_fast_twin_takes_no_mathematics_from_the_reference(path, part):
    allowed = {
        "twinlearn_fast",
        "numpy",
        *sys.stdlib_module_names,
        *["matplotlib"] * (part == "plot"),
    }
    for top, *rest in imports(path):
        assert top in allowed or [top, *rest[:1]] == ["twinlearn", "core"]


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("package", "absent"), [("twinlearn", "numpy"), ("twinlearn_fast", "scipy")]
)
def test_using_a_twin_loads_nothing_more(package, absent):
    result = run(
        f"import sys; from {package} import *\n"
        "cross_val_score(make_pipeline(StandardScaler(), SVC()), [[0], [1]] * 9, [0, 1] * 9)\n"
        f"print(sys.modules.keys() & {{'sklearn', 'pandas', 'matplotlib', {absent!r}}})"
    )
    assert (result.stdout, result.stderr) == ("set()\n", "")


def test_without_numpy_the_fast_twin_says_how_to_install_it():
    result = run("import sys; sys.modules['numpy'] = None; import twinlearn_fast")
    assert 'pip install ".[fast]"' in result.stderr
