"""Imports point one way, and only the tools that compare with torch import it."""

import ast
import graphlib
import importlib.util
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "tinygrad_w2v"
LAYERS = [
    "core",
    "compat",
    "tensors",
    "autograd",
    "nn",
    "optim",
    "utils",
    "word2vec",
    "running",
    "study",
    "cli",
]


def imports():
    """Each module of the package, and all that it imports, inside functions too."""
    paths = {}
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        paths[".".join(parts).removesuffix(".__init__")] = path, ".".join(parts[:-1])
    found = {module: set() for module in paths}
    for module, (path, package) in paths.items():
        tree = ast.parse(path.read_bytes())
        tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_")]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                found[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                source = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), package
                )
                names = [f"{source}.{alias.name}" for alias in node.names]
                found[module] |= {name if name in paths else source for name in names}
    return found


def test_there_are_no_import_cycles():
    assert len(list(graphlib.TopologicalSorter(imports()).static_order())) > len(LAYERS)


def test_no_layer_imports_a_later_one():
    def layer(module):
        package, folder, *_ = *module.split("."), ""
        return LAYERS.index(folder) if package == PACKAGE.name and folder in LAYERS else None

    for module, imported in imports().items():
        if layer(module) is not None:
            assert [name for name in imported if (layer(name) or 0) > layer(module)] == [], module


def test_numpy_is_all_that_gets_loaded():
    code = "import sys; from tinygrad_w2v import cli, study, testing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=PACKAGE.parent, text=True)
    assert "numpy" in loaded.split()
    assert not {"torch", "gensim", "scipy", "matplotlib", "graphviz"} & set(loaded.split())
