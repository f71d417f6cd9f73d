"""The table of operations that drives the tests in `test_table.py`.

A row is an expression in `x`, `y` and `z`, with `torch`, `nn` and `F` at hand, and the shapes to
try it on. Every row runs on both libraries in every dtype, on contiguous and strided inputs, with
ordinary values and with zeros, ties, infinities and NaN. Where torch raises, so must we.
"""

import math
from typing import NamedTuple

ONE = [[()], [(0,)], [(5,)], [(3, 4)], [(2, 0, 3)], [(2, 1, 3)]]
PAIRS = [[(), ()], [(3,), ()], [(), (3,)], [(2, 3), (2, 3)], [(2, 1), (3,)], [(0, 3), (1,)]]
PAIRS += [[(2, 3), (2,)]]
SAME = [[(), ()], [(0,), (0,)], [(4,), (4,)], [(2, 3), (2, 3)]]
MATRIX = [[(3, 4)]]
CUBE = [[(2, 3, 4)]]
RANKS = [(), (3,), (3, 3), (1, 3, 3), (2, 3, 3), (4, 1, 3, 3)]
PRODUCTS = [[a, b] for a in RANKS for b in RANKS]
PRODUCTS += [[(2, 3), (3, 4)], [(2, 0), (0, 4)], [(0, 3), (3,)], [(2, 3), (2, 3)]]
PRODUCTS += [[(2, 3, 1), (2, 1, 4)], [(2, 1, 3), (2, 3, 1)], [(2, 3, 1), (2, 2, 4)]]
PRODUCTS += [[(2, 3, 4), (4, 1)], [(1,), (2, 1, 3)], [(0, 2, 3), (3, 4)]]
DIM = ["0", "1", "-1", "dim=-2", "axis=0", "0, True", "-1, keepdim=True", "0, keepdims=True", "3"]
DIMS = [*DIM, "(0, 1)", "[-1, 0], keepdim=True", "(0, 0)"]
REDUCTIONS = ["'mean'", "'sum'", "'none'"]
FINITE = [[0, 0, 1, 1, -1, 2], [0, 1, 1000, -1000]]
EXTREMES = [*FINITE, [1, 2, -math.inf], [0, 1, math.inf, math.nan]]


class Row(NamedTuple):
    expression: str
    shapes: list
    floats_only: bool  # torch has no rule worth matching for the other dtypes
    extremes: list  # sets of values to try beside ordinary ones
    differences: bool  # the gradient is the true derivative, so finite differences can check it


TABLE = []


def op(expression, shapes=ONE, each=("",), floats_only=False, extremes=EXTREMES, differences=True):
    """Add a row for each of the texts that can take the place of `$` in the expression."""
    for text in each:
        TABLE.append(Row(expression.replace("$", text), shapes, floats_only, extremes, differences))


# Elementwise
op("x $ y", PAIRS, "+ - * / // % < <= > >= == != & | ^".split())
op("x ** y.abs()", PAIRS)
op("x $ 2", ONE, "+ - * / // % ** < == &".split())
op("x $ 2.5", ONE, "+ - * / // % >= !=".split())
op("$ x", ONE, ["-", "+", "~", "3 +", "3 -", "2.5 *", "3 /", "2 >", "1.5 **"])
op("x ** $", ONE, "0 1 3 -1 -2.0 4".split())
op("x.abs() ** $", ONE, ["0.5", "1.5", "-0.5"], extremes=[])
op("x + True, x * False", ONE)
op("torch.$(x, y)", PAIRS, "add sub mul div remainder maximum minimum max min".split())
op("torch.$(x, y)", PAIRS, "eq ne lt le gt ge logical_and logical_or logical_xor".split())
op("torch.$(x, y)", PAIRS, ["isclose", "allclose", "equal"])
op("torch.$(2.5, x)", ONE, "add sub mul div pow".split())
op("torch.$(x, y, alpha=2)", PAIRS, ["add", "sub"])
op("x.add(y, alpha=0.5)", PAIRS)
op("x.div(y, rounding_mode=$)", PAIRS, ["'floor'", "'trunc'", "None", "'up'"])
op("torch.$(x)", ONE, "neg abs sign floor ceil round square reciprocal exp sin cos".split())
op("torch.$(x)", ONE, "tanh sigmoid relu isnan isinf isfinite logical_not".split())
op("torch.$(x)", ONE, "sqrt rsqrt log log1p log2 log10".split(), differences=False)
op("torch.$(x * x + 0.5)", ONE, "sqrt rsqrt log log1p log2 log10".split(), extremes=[])
op("torch.$(x)", ONE, ["tan", "atan", "erf"])
op("torch.$(x / 9)", ONE, ["asin", "acos"], extremes=[[0, 1, 1000, math.nan]])
op("torch.bitwise_$(x, y)", PAIRS, ["and", "or", "xor"])
op("x * np.True_, x + np.False_")
op("x.half(), x.half().float(), x.half().reshape(-1)[::2].clone()", differences=False)
op("x.round(decimals=1)", floats_only=True)
op("x.clamp($)", ONE, ["0, 1", "min=1", "max=0.5", "1, 0", ""])
op("x.clamp($)", PAIRS, ["y", "max=y", "y, y + 1"], extremes=EXTREMES[:3])
op("torch.where(x > 1, $)", PAIRS, ["x, y", "x, 2", "0.5, y", "1, 0", "1.0, 0"])
op("torch.where(x > 1)")
op("x.masked_fill(y > 1, $)", PAIRS, ["2", "y.detach().sum()"], differences=False)
op("x.masked_fill(y > 1, y.sum())", PAIRS, floats_only=True)
op("x.$()", ONE, "float double bool clone contiguous detach".split(), differences=False)
op("x.abs().$()", ONE, ["long", "int", "byte"], extremes=[])
op("x.to($)", PAIRS, ["torch.float64", "'cpu'", "y", "'cpu', torch.float64", "copy=True"])
op("x.type(torch.DoubleTensor), x.type(), x.type_as(y), x.dtype, x.device", PAIRS)

# Products
op("x @ y", PRODUCTS)
op("x @ y, x.dot(y)", [[(0,), (0,)]], floats_only=True)
op("torch.$(x, y)", PRODUCTS, ["mm", "dot", "bmm", "outer"], extremes=[])
op("torch.mv(x, y)", [shapes for shapes in PRODUCTS if shapes[0]], extremes=[])
SUMS = ["ij,jk->ik", "ij,jk", "ij, ji ->", "ij,kl->l", "ij,ij->ij"]
op("torch.einsum('$', x, y)", [[(3, 3), (3, 3)], [(2, 3), (3, 2)]], SUMS, True, extremes=FINITE)
op(
    "torch.einsum($)",
    [[(2, 3), (3, 4), (4, 2)]],
    [
        "'ij,jk,kl->li', x, y, z",
        "'ij,jk,ki', x, y, z",
        "'ij->ji', x",
        "'ij->j', x",
        "'ij,jk->z', x, y",
        "'i,jk', x, y",
    ],
    True,
    FINITE,
)
op("torch.einsum('ij,jk', x, y)", [[(2, 1), (3, 4)], [(2, 3), (1, 4)]], [""], True, FINITE)
op(
    "torch.einsum('bd,bkd->bk', [x, y])",
    [[(2, 3), (2, 4, 3)], [(1, 3), (2, 4, 3)]],
    floats_only=True,
)

# Reductions
op("x.$()", ONE, "sum mean norm max min argmax argmin all any".split())
op("x.$", ONE, ["prod()", "prod(0)", "prod(-1, True)", "var()", "std()"], extremes=FINITE)
for name in "sum mean logsumexp all any".split():
    op(f"torch.{name}(x, $)", ONE, DIMS)
for name in ["max", "min", "argmax", "argmin"]:
    op(f"x.{name}($)", ONE, DIM)
for name in "amax", "amin":
    op(f"x.{name}($)", ONE, DIMS[:-2], extremes=EXTREMES[:3])
op("x.$(0, 1)", MATRIX, ["sum", "mean", "amax"], floats_only=True)
op("x.$", MATRIX, ["max(np.int64(1))", "min(dim=torch.tensor(1))", "all(np.int64(0))"], extremes=[])
op("x.$", MATRIX, ["max(0, dim=1)", "min(x, dim=1)"])
op("x.$(()), x.all(())", ONE, ["sum", "mean"])
op("x.$(dtype=torch.float64)", ONE, ["sum", "mean", "prod"], extremes=FINITE)
op("x.abs().sum($)", [[(9000, 3)], [(2, 5000, 2)]], ["0", "1", "(0, 1)"], True, [], False)
op("x.max(1).values, x.min(1).indices", MATRIX)
for name in "var", "std":
    forms = ["0", "(0, 1), keepdim=True", "False", "-1, False, True", "correction=2"]
    op(f"x.{name}($)", ONE, forms, extremes=FINITE)
op("x.norm($)", ONE, ["1", "float('inf')", "-float('inf')", "dim=0", "2, -1, True"])
op("x.norm($)", ONE, ["3", "0.5", "dim=(0, 1)"], extremes=FINITE)
op("x.detach().norm(0)")
op("torch.linalg.norm(x, $)", MATRIX, ["", "dim=1", "1, 0, True", "'fro'"])
for name in ["cumsum", "sort", "argsort"]:
    op(f"x.{name}($)", ONE, ["0", "-1", "dim=1"])
for name in "softmax", "log_softmax":
    op(f"x.{name}($)", ONE, ["0", "-1", "dim=1"], floats_only=True)
op("x.$(0)", MATRIX, ["softmax", "log_softmax"])
op("x.sort(descending=True, stable=True), x.argsort(0, True)")
op("x.topk($).values", ONE, ["0", "1", "2, 0", "2, largest=False", "9"], extremes=[])
op("x.topk($)", [[(2, 100)]], ["3", "3, largest=False", "100"], floats_only=True, extremes=[])

# Shapes
op("x.$", ONE, ["view(-1)", "reshape(-1)", "view(2, -1)", "reshape((4, 3))", "view(1, 1)"])
op("x.flatten($)", ONE, ["", "1", "0, 1", "1, 0"])
op("x.squeeze($)", ONE, ["", "0", "1", "(0, 1)", "-4"])
op("x.unsqueeze($)", ONE, ["0", "-1", "2"])
op("x.$", ONE, ["t()", "T", "mT", "transpose(0, -1)", "transpose(1, 2)", "ravel()"])
op("x.permute($)", ONE, ["1, 0", "(2, 0, -2)", "0, 0", "()"])
op("x.expand($)", ONE, ["2, -1", "2, 5, 3", "(4, 3, 4)", "-1, 2, -1", "0"])
op("x.repeat($)", ONE, ["2", "2, 3", "(1, 0, 2)", "2, 1, 1, 2", "-1, 1, 1"])
op("x.$.view(-1)", [[(3,)]], ["expand(2, 3).double()", "expand(2, 3).bool()"], differences=False)
op("x.t().masked_fill(x.t() > 1, 0).view(-1)", MATRIX)
op("torch.split(tensor=x, split_size_or_sections=2, dim=1)", MATRIX)
op("x.$(y)", PAIRS, ["view_as", "reshape_as", "expand_as"])
op("torch.cat([x, y, x]$)", [*PAIRS, [(2, 3), (4, 3)], [(0,), (2, 3)]], ["", ", 1", ", dim=-1"])
op("torch.stack((x, y)$)", PAIRS + SAME, ["", ", 1", ", axis=-1"])
op("x.$", ONE, ["split(2)", "split([1, 3], -1)", "chunk(2)", "chunk(3, -1)", "unbind()"])
op("x.$", ONE, ["select(0, 1)", "flip(0)", "flip(0, -1)", "tril()", "triu(1)", "nonzero()"])
op("x.roll($)", ONE, ["1", "-2, 0", "(1, 2), (0, -1)", "(1, 2), 0"])
op("x.narrow($)", ONE, ["0, 1, 2", "-1, -2, 1", "0, 0, 0", "0, 2, 9", "0, 9, 0"])
op("x.diag($)", [*ONE, [(3, 3)]], ["", "1", "-2", "7"])
op("x.repeat_interleave($)", ONE, ["2", "3, -1", "torch.tensor([1, 0, 2]), dim=0", "-1"])
op("torch.unique(x.detach().round()$)", ONE, ["", ", True, True, True"], True, FINITE, False)
op("(x.detach() > 1).long().unique(return_inverse=True, return_counts=True, dim=$)", MATRIX, "01")
op("x.unique()", MATRIX, floats_only=True, extremes=[])
BINS = ["4", "5, range=(-1, 2)", "3, density=True", "torch.tensor([-1, 0, 3]).type_as(x)"]
op("x.detach().histogram($)", ONE[2:4], [*BINS, "weight=x.detach() * 2"], True, [[0, 1, 3]], False)
op(
    "x.detach().clone().resize_($)",
    [[(3, 4)]],
    ["2, 6", "5", "(2, 2)", "0", "-1"],
    differences=False,
)
op("x.detach().clone().resize_(5, 5).view(-1)[:12]", MATRIX, differences=False)
op("x.shape, x.size(), x.dim(), x.numel(), x.is_contiguous(), x.tolist()", differences=False)

# Indexing
INDICES = """0 | -1 | 5 | 1: | ::2 | ::-1 | None | ... | () | True | 1, 2 | 1, 2, 3 | 0, 0, 0, 0
    | :, 1 | ..., None, 0 | [0, 0, 1] | [] | [2] | [0, 1], [2, 2] | :, [0, 2], [1, 1]
    | [0, 1], :, [1, 1] | 0, :, [0, 1] | [1], ..., 0 | None, 0, [1, 1] | [[0], [1]], [0, 2]
    | torch.tensor(1) | torch.tensor([[0, 1], [1, -1]]) | torch.tensor([1]).int() | range(2)
    | x > 1 | x[..., 0] > 1 | x[..., 0] > 1, 2 | :, [True, False, True] | [True] | 0.5
    | torch.tensor([0.0]) | torch.tensor([1, 0]).byte() | :, torch.tensor(1):"""
INDICES = [index.strip() for index in INDICES.split("|")]
op("x[$]", CUBE, ["np.uint8(1)", "np.array([0.0, 1])", ":, [torch.tensor([0]), torch.tensor([2])]"])
op("x[$]", [[()], [(0,)], *CUBE], INDICES)
# Where a place is written twice, torch gives both writes a gradient, though only one counts.
TWICE = ["[0, 0, 1]", "None, 0, [1, 1]", "torch.tensor([[0, 1], [1, -1]])"]
PLACES = [index for index in INDICES if index not in TWICE and "byte" not in index]
op("assign(x.clone(), at[$], y)", [[(2, 3, 4), ()]], TWICE, floats_only=True, differences=False)
op("assign(x.clone(), at[$], y)", [[(2, 3, 4), ()]], PLACES, floats_only=True)
op("assign(x.clone(), at[$], y.detach())", [[(2, 3), ()]], ["0", "[0]", "x > 1"], differences=False)
op("assign(x.clone(), at[$], y)", [[(2, 3), s] for s in [(3,), (1, 3), (2,)]], ["0", ":", "[1, 0]"])
op("assign(x.clone(), at[x > 1], 7)")
op("list(x), len(x), 1 in x, reversed(x)")
op("x[[0, 1, 1, -1, 2, 0]]", [[(3,)], [(3, 2)], [(3, 300)], [(3, 2, 2)]], floats_only=True)
op("x.gather($)", MATRIX, [f"{dim}, torch.tensor([[0, 0], [2, 0]])" for dim in (0, 1, -1, 2)])
op("x.gather(0, torch.tensor($))", ONE, ["0", "[0, 0]", "[-1]", "[[9]]", "[[0] * 5]", "[0.0]"])
op("x.index_select(0, torch.tensor(0))")
op("x.index_select($)", ONE[1:], ["0, torch.tensor([0])", "-1, torch.tensor([2, 0, 2])"])
op("x.index_fill($, 3)", [[()], [(5,)], *CUBE], ["0, torch.tensor([0, -1])", "-1, torch.tensor(2)"])
op("x.index_fill(1, torch.tensor([1, 1, 2]), y)", [[(3, 4), ()]], floats_only=True)
op("x.masked_select(y > 1)", PAIRS)
op("x.scatter(1, torch.tensor([[0, 2], [3, 1]]), $)", [[(3, 4), (2, 2)]], ["y", "1"])
op("x.scatter(0, torch.tensor([2, 0]), y)", [[(3,), (1,)], [(3,), ()]])

# In place
op("x.clone().$(y)", PAIRS, "add_ sub_ mul_ div_ copy_ __iadd__ __imul__ __imod__".split())
op("x.clone().$(2)", ONE, "add_ sub_ mul_ div_ pow_ fill_ clamp_ __ifloordiv__ __ior__".split())
op("x.clone().$()", ONE, "zero_ neg_ abs_ exp_ tanh_ sigmoid_ relu_".split())
op("(x * x + 1).$()", ONE, ["log_", "sqrt_"], extremes=[])
op("x.clone().$", SAME, ["add_(y, alpha=-2)", "masked_fill_(y > 1, 0)"])
op(
    "x.clone().$",
    SAME,
    ["add(2, y)", "sub_(2, y)", "addcmul_(2, y, y)", "addcdiv_(2, y, y + 9)"],
    True,
)
op("x.clone().fill_(y.sum())", SAME, floats_only=True)
op("x.clone().$(y, y + 9, value=2)", SAME, ["addcmul_", "addcdiv_"], floats_only=True)
op("x.$", PAIRS, ["add_(y)", "zero_()", "view(-1).mul_(2)"], floats_only=True)
op("x.detach().$, x", PAIRS, ["add_(y.detach())", "sub_(3)", "unsqueeze_(0)"], differences=False)

# Layers
op("F.$(x)", ONE, "relu leaky_relu logsigmoid softplus sigmoid tanh".split(), floats_only=True)
op("F.$(x.clone(), inplace=True)", ONE, ["relu", "leaky_relu"], floats_only=True)
op("F.$(x)", ONE, ["softmax", "log_softmax"], floats_only=True)
LAYERS = [[(*batch, 3), (4, 3), (4,)] for batch in [(), (0,), (2,), (2, 5)]]
op("F.linear(x, y$)", [*LAYERS, [(2, 4), (4, 3), (4,)]], ["", ", z"])
op("F.linear(x, y)", [[(2, 3), (3,)]])
ROWS = ["[0, 2, 0]", "[[1], [1]]", "1", "[-1]", "[3]", "[0.0]"]
op("F.embedding(torch.tensor($), x)", MATRIX, ROWS)
op("F.embedding(torch.tensor($), x, sparse=True)", MATRIX, ROWS)
op("F.embedding(torch.tensor([0, 2, 0]), x, $)", MATRIX, ["0", "-1", "3"], differences=False)
op("F.embedding(torch.tensor([0, 2]), x, None, 2)", MATRIX, floats_only=True, differences=False)
op("F.one_hot(torch.tensor($))", MATRIX, ["[0, 2]", "[[1], [0]]), (4", "[-1]", "[3]), (3", "[0.0]"])
op("F.normalize(x$)", ONE, ["", ", dim=0", ", p=1, dim=-1"], extremes=FINITE)
op("F.cosine_similarity(x, y, $)", PAIRS, ["0", "-1"], floats_only=True)
op(
    "F.dropout(x, $)",
    ONE,
    ["0.3", "0", "1", "0.5, False", "2"],
    floats_only=True,
    differences=False,
)

# Losses
WEIGHT = "torch.tensor([0.5, 2, 1, 3], dtype=x.dtype)"
CLASS_OPTIONS = [f"reduction={reduction}" for reduction in [*REDUCTIONS, "'max'"]]
CLASS_OPTIONS += [f"weight={WEIGHT}", f"{WEIGHT}, ignore_index=1", "size_average=False"]
CLASS_OPTIONS += ["ignore_index=1, reduction='none'", "reduce=False"]
SMOOTHED = [f"{option}, label_smoothing=0.2" for option in CLASS_OPTIONS]
TARGETS = ["[0, -100, 1]", "[-100] * 3", "[0, -1, 1]", "[0, 4, 1]", "[0, 1]", "[0.0, 1, 2]", "2"]
CLASSES = [[(3, 4)], [(4,)], [(3, 4, 2)], [(0, 4)]]
for name, options in ("nll_loss", CLASS_OPTIONS), ("cross_entropy", CLASS_OPTIONS + SMOOTHED):
    op(f"F.{name}(x, classes(x), $)", CLASSES, options, floats_only=True)
    op(f"F.{name}(x, torch.tensor($))", MATRIX, TARGETS, floats_only=True)
op(
    "F.cross_entropy(x, y.clamp(-9, 9), $)",
    [c * 2 for c in CLASSES],
    CLASS_OPTIONS + SMOOTHED,
    floats_only=True,
)
for name in "mse_loss", "l1_loss":
    op(f"F.{name}(x, y, reduction=$)", PAIRS + SAME, REDUCTIONS, floats_only=True)
BINARY = [f"reduction={reduction}" for reduction in REDUCTIONS] + ["weight=y.detach().exp()"]
op("F.binary_cross_entropy(x.sigmoid(), y.sigmoid(), $)", SAME, BINARY[:3], floats_only=True)
op("F.binary_cross_entropy(x, y)", PAIRS, floats_only=True, differences=False)
op(f"F.binary_cross_entropy(x.sigmoid(), y.sigmoid(), {WEIGHT})", [[(3, 4)] * 2], floats_only=True)
BINARY[3:] = [f"weight={WEIGHT}", f"pos_weight={WEIGHT}", f"{WEIGHT}, pos_weight={WEIGHT}"]
LOGITS = [[(3, 4)] * 2, [(0, 4)] * 2, [(3, 4), (4,)]]
op("F.binary_cross_entropy_with_logits(x, y, $)", LOGITS, BINARY[:4], floats_only=True)
op("F.binary_cross_entropy_with_logits(x, y, $)", LOGITS, BINARY[4:], True, extremes=FINITE)
op("F.smooth_l1_loss(x, y, beta=$)", SAME, ["1.0", "0.3"], floats_only=True)
op("F.kl_div(x, y.exp(), reduction=$)", SAME, ["'sum'", "'batchmean'"], True)

# Layers with a derivative of their own. tests/nn tries their options.
op("F.conv1d(x, y, None, $)", [[(2, 2, 5), (3, 2, 2)]], ["1, 0", "2, 1, 2"], True)
op("F.conv2d(x, y, groups=2)", [[(2, 2, 3, 4), (4, 1, 2, 2)]], floats_only=True)
op("F.avg_pool2d(x, $)", [[(2, 2, 4, 3)]], ["2", "3, 1, 1"], floats_only=True)
op("F.max_pool2d(x, $)", [[(2, 2, 4, 3)]], ["2", "3, 1, 1"], floats_only=True, extremes=FINITE)
op("F.layer_norm(x, [4], y, -y)", [[(3, 4), (4,)], [(0, 4), (4,)]], [""], True)
op("F.batch_norm(x, None, None, y, -y, True)", [[(5, 3), (3,)]], floats_only=True)
op(
    "F.scaled_dot_product_attention(x, y, y, $)",
    [[(2, 3, 4), (2, 5, 4)], [(2, 3, 4), (5, 4)], [(2, 3, 4), (2, 5, 3)]],
    ["None", "is_causal=True", "y.flatten()[:5][None]"],
    floats_only=True,
    extremes=FINITE[:1],
)
op("lstm(x, y)", [[(3, 2, 2), (2, 2)]], floats_only=True, extremes=FINITE[:1])
op("F.gelu(x, approximate=$)", MATRIX, ["'none'", "'tanh'"], floats_only=True)
