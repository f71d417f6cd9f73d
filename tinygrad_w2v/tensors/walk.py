"""Listing the nodes of a graph, without running its backward pass."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any


def sources(node: Any) -> list[Any]:
    return [source for source, _, _ in node.edges]


def behind(*roots: Any, sources: Callable[[Any], Iterable[Any]] = sources) -> Iterator[Any]:
    """`roots` and all the nodes that they were computed from, nearest first."""
    seen, queue = set(roots), deque(roots)
    while queue:
        node = queue.popleft()
        yield node
        for source in sources(node):
            if source is not None and source not in seen:
                seen.add(source)
                queue.append(source)
