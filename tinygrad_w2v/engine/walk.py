"""Listing the nodes of a graph, without running its backward pass."""

from collections import deque
from collections.abc import Iterator

from .graph import Node


def behind(*roots: Node) -> Iterator[Node]:
    """`roots` and all the nodes that they were computed from, nearest first. Ours, or torch's."""
    seen, queue = set(roots), deque(roots)
    while queue:
        node = queue.popleft()
        yield node
        for source, _ in node.next_functions:
            if source is not None and source not in seen:
                seen.add(source)
                queue.append(source)
