"""`torch.exp(x)` and the like: each is a `Tensor` method under a second spelling."""

from typing import Any as _Any

from ..compat.lacking import not_tensors as _not_tensors
from ..compat.lacking import torch_keywords as _torch_keywords
from .as_function import as_function as _function
from .families.arithmetic import condition_picks as _picks
from .tensor import Tensor

add = _function(Tensor.add, number_first=True)
sub = _function(Tensor.sub, number_first=True)
mul = _function(Tensor.mul, number_first=True)
div = _function(Tensor.div, number_first=True)
remainder = _function(Tensor.remainder, number_first=True)
pow = _function(Tensor.pow, number_first=True)
maximum = _function(Tensor.maximum)
minimum = _function(Tensor.minimum)
eq = _function(Tensor.eq)
ne = _function(Tensor.ne)
lt = _function(Tensor.lt)
le = _function(Tensor.le)
gt = _function(Tensor.gt)
ge = _function(Tensor.ge)
logical_and = _function(Tensor.logical_and)
logical_or = _function(Tensor.logical_or)
logical_xor = _function(Tensor.logical_xor)
logical_not = _function(Tensor.logical_not)
bitwise_and = _function(Tensor.bitwise_and)
bitwise_or = _function(Tensor.bitwise_or)
bitwise_xor = _function(Tensor.bitwise_xor)
isnan = _function(Tensor.isnan)
isinf = _function(Tensor.isinf)
isfinite = _function(Tensor.isfinite)
isclose = _function(Tensor.isclose)
allclose = _function(Tensor.allclose)
equal = _function(Tensor.equal)

neg = _function(Tensor.neg)
abs = _function(Tensor.abs)
sign = _function(Tensor.sign)
floor = _function(Tensor.floor)
ceil = _function(Tensor.ceil)
round = _function(Tensor.round)
square = _function(Tensor.square)
reciprocal = _function(Tensor.reciprocal)
sqrt = _function(Tensor.sqrt)
rsqrt = _function(Tensor.rsqrt)
exp = _function(Tensor.exp)
log = _function(Tensor.log)
log1p = _function(Tensor.log1p)
log2 = _function(Tensor.log2)
log10 = _function(Tensor.log10)
sin = _function(Tensor.sin)
cos = _function(Tensor.cos)
tan = _function(Tensor.tan)
asin = _function(Tensor.asin)
acos = _function(Tensor.acos)
atan = _function(Tensor.atan)
erf = _function(Tensor.erf)
tanh = _function(Tensor.tanh)
sigmoid = _function(Tensor.sigmoid)
relu = _function(Tensor.relu)
clamp = _function(Tensor.clamp)

matmul = _function(Tensor.matmul)
mm = _function(Tensor.mm)
mv = _function(Tensor.mv)
dot = _function(Tensor.dot)
bmm = _function(Tensor.bmm)
outer = _function(Tensor.outer)

sum = _function(Tensor.sum)
mean = _function(Tensor.mean)
prod = _function(Tensor.prod)
cumsum = _function(Tensor.cumsum)
var = _function(Tensor.var)
std = _function(Tensor.std)
norm = _function(Tensor.norm)
logsumexp = _function(Tensor.logsumexp)
softmax = _function(Tensor.softmax)
log_softmax = _function(Tensor.log_softmax)
all = _function(Tensor.all)
any = _function(Tensor.any)
amax = _function(Tensor.amax)
amin = _function(Tensor.amin)
argmax = _function(Tensor.argmax)
argmin = _function(Tensor.argmin)
max = _function(Tensor.max)
min = _function(Tensor.min)
argsort = _function(Tensor.argsort)
sort = _function(Tensor.sort)
topk = _function(Tensor.topk)
unique = _function(Tensor.unique)
histogram = _function(Tensor.histogram)

reshape = _function(Tensor.reshape)
flatten = _function(Tensor.flatten)
ravel = _function(Tensor.ravel)
squeeze = _function(Tensor.squeeze)
unsqueeze = _function(Tensor.unsqueeze)
permute = _function(Tensor.permute)
transpose = _function(Tensor.transpose)
t = _function(Tensor.t)
select = _function(Tensor.select)
unbind = _function(Tensor.unbind)
chunk = _function(Tensor.chunk)
flip = _function(Tensor.flip)
roll = _function(Tensor.roll)
narrow = _function(Tensor.narrow)
diag = _function(Tensor.diag)
repeat_interleave = _function(Tensor.repeat_interleave)
index_select = _function(Tensor.index_select)
gather = _function(Tensor.gather)
scatter = _function(Tensor.scatter)
masked_select = _function(Tensor.masked_select)
masked_fill = _function(Tensor.masked_fill)
index_fill = _function(Tensor.index_fill)
nonzero = _function(Tensor.nonzero)
tril = _function(Tensor.tril)
triu = _function(Tensor.triu)

clone = _function(Tensor.clone)
detach = _function(Tensor.detach)
numel = _function(Tensor.numel)
is_floating_point = _function(Tensor.is_floating_point)
multinomial = _function(Tensor.multinomial)

subtract, multiply, divide, true_divide, clip = sub, mul, div, div, clamp


def is_tensor(obj: _Any) -> bool:
    """Whether `obj` is a `Tensor`."""
    return isinstance(obj, Tensor)


@_torch_keywords
def split(tensor: Tensor, split_size_or_sections: _Any, dim: int = 0) -> tuple[Tensor, ...]:
    """The reverse of `cat`: views of the given sizes, or all of one size but the last."""
    return tensor.split(split_size_or_sections, dim)


@_torch_keywords
def where(condition: Tensor, input: _Any = None, other: _Any = None) -> _Any:
    """`input` where the condition holds, else `other`. With neither, the places where it holds."""
    if not isinstance(condition, Tensor):
        raise _not_tensors("where", condition)
    if input is None and other is None:
        return condition.nonzero(as_tuple=True)
    return _picks(condition, input, other)
