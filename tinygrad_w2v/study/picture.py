"""The graph behind a loss, as a picture."""

from collections import Counter
from typing import Any

from ..compat.files import FilePath
from ..compat.node_names import title_of
from ..tensors import Tensor, walk
from .describe import saved, size, spelled
from .formulas import formula
from .names import Names
from .tracing import gradients, saves
from .why import lines

_MOST_NODES = 80  # a larger graph is cut, to this many rows and this many nodes in a row:
_CUT_ROWS, _CUT_WIDTH = 10, 4
_LEAF, _OPERATION, _LOSS, _CUT = "#cfe5f7", "#f2f2f2", "#d5efd0", "#fff2c2"


def draw(loss: Tensor, path: FilePath | None = None) -> Any:
    """The graph that `loss.backward()` walks, as a `graphviz.Digraph`, which a notebook shows.

    With `path`, it is also saved as .svg, .png, .pdf or, without Graphviz's program, .dot.
    """
    if not isinstance(loss, Tensor):
        raise TypeError(f"draw() takes a tensor, such as the loss, not {type(loss).__name__}")
    if (root := loss._current_node()) is None:
        raise ValueError("no graph to draw: the tensor is detached, or no input requires grad")
    from ._graphviz import Picture, label  # graphviz is an extra

    tensors = {x._current_node(): (name, x) for x, name in Names().items()}
    nodes = list(walk.behind(root))
    drawn = nodes if len(nodes) <= _MOST_NODES else _nearest(root)
    numbers = {node: str(number) for number, node in enumerate(drawn)}
    picture = Picture(
        graph_attr=dict(ranksep="0.3", fontname="Helvetica"),
        node_attr=dict(shape="box", style="filled,rounded", fontname="Helvetica", fontsize="11"),
        edge_attr=dict(color="#555555", arrowsize="0.7"),
    )
    for node, number in numbers.items():
        name, tensor = tensors.get(node, ("", loss if node is root else None))
        if node.op is None:
            tensor, colour, text = node.tensor, _LEAF, [name or "leaf"]
        else:
            colour = _LOSS if node is root else _OPERATION
            text = [f"{name} = {title_of(node.op)}" if name else title_of(node.op)]
            text += [lines.get(node).place] if lines.get(node) else []
        text.append(f"shape {node.shape}")
        if tensor is not None and tensor.numel() == 1:
            text[-1] += f", value {tensor._array.item():.4g}"
        if tensor is not None and tensor._grad is not None:
            text.append(f"grad {spelled(tensor._grad) or f'size {size(tensor._grad):.4g}'}")
        elif node.op and gradients.get(node):
            text.append(f"grad size {gradients.get(node)}")
        held = saves.get(node) or ("values, now freed" if hasattr(node, "freed") else saved(node))
        text += [f"saved {value}" for value in held.split("; ") if value]
        sources = Counter(walk.sources(node))
        if cut := len(sources.keys() - numbers.keys()):
            colour = _CUT
            text.append(f"inputs cut: {cut:,}")
        tooltip = label(*formula(node).splitlines()) if node.op else "grad += dy"
        picture.node(number, label(*text), fillcolor=colour, tooltip=tooltip)
        for source in filter(numbers.__contains__, sources):
            pull = "100" if source.op else "1"  # keeps chains straight
            for _ in range(min(sources[source], 2)):  # x * x has two arrows
                picture.edge(numbers[source], number, weight=pull)
    if len(drawn) < len(nodes):
        notice = f"Cut: only {len(drawn)} nodes near the loss are drawn, of {len(nodes):,}"
        picture.attr(label=notice, labelloc="top")
    if path is not None:
        picture.write(path)
    return picture


def _nearest(root: Any) -> list[Any]:
    drawn, row = [root], [root]
    for _ in range(_CUT_ROWS - 1):
        sources = dict.fromkeys(source for node in row for source in walk.sources(node))
        row = [source for source in sources if source and source not in drawn][:_CUT_WIDTH]
        drawn += row
    return drawn
