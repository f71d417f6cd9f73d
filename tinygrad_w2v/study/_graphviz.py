"""The one place that needs graphviz: the Python package, and its `dot` program to render."""

import shutil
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
    """A `Digraph` that saves images, and says how to get Graphviz's program if that is missing."""

    def save(self, filename: Any = None, directory: Any = None) -> str:
        """Write what the suffix asks for. Graphviz's own would put DOT text in "graph.svg"."""
        path = Path(directory or "", filename or self.filepath)
        if (suffix := path.suffix.lower()) not in _IMAGES + _TEXTS:
            raise ValueError(f"cannot draw {path}: it must end in {', '.join(_IMAGES + _TEXTS)}")
        if suffix in _IMAGES and not shutil.which("dot"):
            raise FileNotFoundError(_NO_PROGRAM)
        with atomic_write(path) as file:
            file.write(self.pipe(format=suffix[1:]) if suffix in _IMAGES else self.source.encode())
        return str(path)

    def render(self, *args: Any, **kwargs: Any) -> Any:
        """Graphviz's own, which needs its own `save`."""
        source = graphviz.Source(self.source, filename=self.filepath, format=self.format)
        return source.render(*args, **kwargs)

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if not shutil.which("dot"):
            return {"text/plain": f"{_NO_PROGRAM}\n\n{self.source}"}
        return super()._repr_mimebundle_(*args, **kwargs)
