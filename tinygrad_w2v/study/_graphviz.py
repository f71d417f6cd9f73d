"""The one place that needs graphviz: the Python package, and its `dot` program to render."""

from pathlib import Path
from typing import Any

from ..compat.files import atomic_write

try:
    import graphviz
except ImportError:
    raise ImportError("draw() needs the plot extra, or: pip install graphviz") from None

_IMAGES, _TEXTS = (".svg", ".png", ".pdf"), (".dot", ".gv")
_NO_PROGRAM = (
    "A picture needs Graphviz's program, dot: `apt install graphviz`, `brew install graphviz` or "
    "`winget install graphviz`. The DOT text is still there as .source, and saves to a .dot file."
)
_LONGEST_LINE = 70


def label(*lines: str) -> str:
    """Lines of text that Graphviz will not take for escapes, entities or markup."""
    safe = []
    for line in lines:
        line = line if len(line) <= _LONGEST_LINE else f"{line[:40]}…{line[-29:]}"
        line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
        safe.append(graphviz.escape(line).replace("&", "&amp;"))
    return graphviz.nohtml("\\n".join(safe))


class Picture(graphviz.Digraph):
    """A `Digraph` that says how to get Graphviz's program, when that is missing."""

    def write(self, path: Any) -> str:
        if (suffix := Path(path).suffix.lower()) not in _IMAGES + _TEXTS:
            raise ValueError(f"cannot draw {path}: it must end in {', '.join(_IMAGES + _TEXTS)}")
        content = self.pipe(format=suffix[1:]) if suffix in _IMAGES else self.source.encode()
        with atomic_write(path) as file:
            file.write(content)
        return path

    def save(self, filename: Any = None, directory: Any = None, **options: Any) -> str:
        """Graphviz's own `save` would put DOT text in "graph.svg"."""
        if filename is not None and Path(filename).suffix.lower() in _IMAGES:
            return self.write(str(Path(directory or "", filename)))
        return super().save(filename, directory, **options)

    def pipe(self, *args: Any, **kwargs: Any) -> Any:
        return _with_program(super().pipe, *args, **kwargs)

    def render(self, *args: Any, **kwargs: Any) -> Any:
        source = graphviz.Source(self.source, filename=self.filepath, format=self.format)
        return _with_program(source.render, *args, **kwargs)

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            return super()._repr_mimebundle_(*args, **kwargs)
        except FileNotFoundError:
            return {"text/plain": f"{_NO_PROGRAM}\n\n{self.source}"}


def _with_program(function: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return function(*args, **kwargs)
    except graphviz.ExecutableNotFound:
        raise FileNotFoundError(_NO_PROGRAM) from None
