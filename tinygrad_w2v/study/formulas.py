"""A node's formulas, read from the source of the code that runs so that the two cannot differ."""

import ast
import functools
import linecache
import re
from typing import Any

from ..compat.node_names import kind_of
from ..core.ops import argument_names


def formula(node: Any) -> str:
    """One for each input that needs a gradient. A long one is the body of its function."""
    if hasattr(node, "function"):
        return _read(node.function.backward, "return")
    # cat and stack take any number of inputs, and have one formula for them all.
    names = {} if kind_of(node.op) == "join" else dict(zip(node.op.derivatives, node.op.names[1:]))
    texts = [_read(each.formula, f"d{names.get(each, 'x')} =") for _, each, _ in node.edges]
    text = "\n".join(dict.fromkeys(texts))
    return text.replace("\n", "; ") if len(text) < 70 and "#" not in text else text


@functools.lru_cache(1024)
def _read(function: Any, result: str) -> str:
    """The function's statements, with `result` in place of `return`."""
    match _definition(function):
        case ast.Lambda(body=value):
            text = f"return {ast.unparse(_Plainer().visit(value))}"
        case ast.FunctionDef(body=body):
            text = "\n".join(ast.unparse(_Plainer().visit(statement)) for statement in body)
            text = re.sub(r"""\A['"](.*?)(\\n.*|['"])$""", r"# \1", text, flags=re.M)  # a docstring
        case _:  # it has no source, as when typed at the prompt
            text = f"return {function.__name__}({', '.join(argument_names(function))})"
    return re.sub(r"\b(np\.|kept\.|_(?=[a-z]))", "", re.sub(r"\breturn\b", result, text))


def _definition(function: Any) -> Any:
    """The innermost function in the file that spans all of this one's instructions."""
    try:
        code = function.__code__
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (AttributeError, SyntaxError):
        return None
    places = [(line, column) for line, _, column, end in code.co_positions() if end]
    for node in reversed(list(ast.walk(tree))):
        if isinstance(node, (ast.Lambda, ast.FunctionDef)):
            start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
            if places and all(start <= place <= end for place in places):
                return node


class _Plainer(ast.NodeTransformer):
    """Spells the calls that are there for speed and second derivatives as what they compute."""

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        match ast.unparse(node.func), node.args:
            case "product", [a, b, *_]:
                return ast.BinOp(a, ast.MatMult(), b)
            case "fresh", [gradient]:
                return gradient
            case "evaluate", [op, *arguments]:
                return ast.Call(op, arguments, [])
        return node
