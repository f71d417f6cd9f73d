"""Each layer from the same seed: its printing, state dict, outputs and all its gradients."""

import ast
import io

import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.oracle import sessions
from tinygrad_w2v import nn
from tinygrad_w2v.testing import assert_matches_torch

PACKED = "rnn.pack_padded_sequence(x, [2, 4, 1], enforce_sorted=False)"
CAUSAL = "torch.ones(4, 4).triu(1).bool()"
PADDING = "T([[0, 0, 0, 1], [0, 0, 1, 1], [0, 0, 0, 0]]).bool()"
IDS = "T([1, 2, 4, 4, 0, 2])"

# A layer; the shapes of x, y and z; and the layer's arguments, if they are not just x.
LAYERS = f"""
RNN(2, 3) | 4,3,2
RNN(2, 3, 2, 'relu', False, True) | 4,3,2 2,4,3 | x, y
GRU(2, 3, 2, bidirectional=True, dropout=0.3) | 4,3,2 4,3,3 | x, y
GRU(2, 3, batch_first=True) | 4,2 1,3 | x, y
RNN(2, 3, 2, bidirectional=True, batch_first=True) | 4,2
GRU(2, 3, bidirectional=True) | 4,3,2 2,3,3 | {PACKED}, y
LSTM(2, 3, 3, batch_first=True, dropout=0.5) | 4,3,2
LSTM(2, 3, bias=False, bidirectional=True) | 4,2 2,3 2,3 | x, (y, z)
LSTM(2, 3, 2, bidirectional=True, dropout=0.2) | 4,3,2 4,3,3 4,3,3 | {PACKED}, (y, z)
LSTM(2, 3) | 4,3,2 | rnn.pack_sequence([x[:, 0], x[:2, 1]])
RNNCell(2, 3, nonlinearity='relu') | 4,2 4,3 | x, y
GRUCell(2, 3, False) | 2
LSTMCell(2, 3) | 4,2
LSTMCell(2, 3) | 2 3 3 | x, (y, z)
LayerNorm(4) | 2,3,4
LayerNorm([3, 4], 0.1, bias=False) | 2,3,4 | x * 3 + 100
LayerNorm(2, elementwise_affine=False) | 2,3 | x.T
BatchNorm1d(3) | 5,3
BatchNorm1d(3, momentum=None, affine=False) | 2,3,4
BatchNorm1d(3, track_running_stats=False, bias=False) | 5,3
BatchNorm2d(3, 0.01, 0.5) | 2,3,4,2
MultiheadAttention(6, 2) | 4,3,6 | x, x, x
MultiheadAttention(6, 3, 0.3, batch_first=True) | 3,4,6 | x, x, x, {PADDING}, True, {CAUSAL}
MultiheadAttention(6, 2, 0.3) | 4,3,6 | x, x, x, None, False, {CAUSAL}, True, True
MultiheadAttention(4, 2, 0, False, kdim=3, vdim=5) | 2,4 6,3 6,5 | x, y, z, None, True, None, False
MultiheadAttention(4, 2, batch_first=True) | 3,4 | x, x, x
MultiheadAttention(4, 2) | 2,3,4 5,3,4 6,2,5 | x, y, y, None, True, z
Conv1d(2, 3, 3) | 4,2,7
Conv1d(4, 6, 2, 2, 1, 2, 2, False) | 4,9
Conv1d(2, 2, 4, padding='same', padding_mode='circular') | 1,2,6
Conv2d(2, 3, 3, padding='valid') | 2,2,5,6
Conv2d(4, 4, (2, 3), (2, 1), (1, 2), (1, 2), 4) | 2,4,5,6
Conv2d(30, 20, 3) | 2,30,4,5
Conv2d(2, 3, 2, padding='same', dilation=(1, 3)) | 2,5,6
Conv2d(1, 2, 3, 3, 2, padding_mode='reflect') | 2,1,5,6
Conv2d(1, 2, 1, padding=1, padding_mode='replicate') | 2,1,2,2
MaxPool1d(2) | 2,3,7
MaxPool1d(3, 2, 1, 2) | 3,9
MaxPool2d(2, 2) | 2,3,5,4 | x.relu().round() + x - x.detach()
MaxPool2d((3, 2), (2, 1), 1, ceil_mode=True) | 2,3,6,5
MaxPool2d(2, 3, 1, ceil_mode=True) | 3,5,6
AvgPool1d(3, 2, 1, count_include_pad=False) | 2,3,7
AvgPool2d(2) | 2,3,5,4
AvgPool2d(3, 2, 1, True) | 2,3,6,5
AvgPool2d(3, 2, 1, True, False) | 3,6,5
AvgPool2d(2, divisor_override=3) | 2,3,4,4
AdaptiveAvgPool1d(3) | 2,3,7
AdaptiveAvgPool2d(1) | 2,3,5,4
AdaptiveAvgPool2d((7, None)) | 3,5,4
AdaptiveMaxPool1d(1) | 2,3,7
AdaptiveMaxPool2d((2, 3)) | 2,3,5,4 | x.round() + x - x.detach()
EmbeddingBag(5, 2) | 1 | {IDS}, T([0, 2, 2, 5])
EmbeddingBag(5, 2, mode='max', padding_idx=-1) | 1 | {IDS}.view(3, 2)
EmbeddingBag(5, 2, mode='max', max_norm=1.0) | 1 | {IDS}.view(2, 3)
EmbeddingBag(5, 2, mode='sum', sparse=True, include_last_offset=True) | 6 | {IDS}, T([0, 1, 6]), x
EmbeddingBag(5, 2, padding_idx=2) | 1 | {IDS}, T([0, 3])
EmbeddingBag(5, 2) | 1 | {IDS}[:0], T([0, 0])
GELU() | 3,4 | x * 3
GELU('tanh') | 3,4 | x * 3
SiLU() | 3,4
SiLU(inplace=True) | 3,4 | x * 1
ELU(0.5) | 3,4 | x * 1000
ELU(inplace=True) | 3,4 | x * 1
Softplus(2) | 3,4
Dropout2d(0.4) | 3,4,2,2
SmoothL1Loss() | 3,4 3,4 | x, y
SmoothL1Loss(reduction='none', beta=0) | 3,4 3,4 | x, y
KLDivLoss(reduction='batchmean') | 3,4 3,4 | x.log_softmax(1), y.detach().relu()
KLDivLoss(size_average=False, log_target=True) | 3,4 3,4 | x, y
""".strip().splitlines()


def scope(torch):
    nn = torch.nn
    return dict(vars(nn), torch=torch, F=nn.functional, rnn=nn.utils.rnn, T=torch.tensor)


def inputs(shapes, dtype="float64"):
    random = np.random.default_rng(0)
    return [random.normal(size=ast.literal_eval(shape)).astype(dtype) for shape in shapes.split()]


def detached(results):
    return [x.detach() for x in tensors_in(results)]


def tensors_in(value):
    if isinstance(value, tuple | list):
        return [tensor for part in value for tensor in tensors_in(part)]
    return [] if value is None else [value]


@pytest.mark.parametrize("row", [row for row in LAYERS if "Bag" not in row])  # torch has none
def test_a_layer_has_second_derivatives(row):
    source, shapes, arguments, *_ = *row.split(" | "), "x"

    def run(torch, *given):
        names = scope(torch) | dict(zip("xyz", given))
        layer = eval(source, names).double()
        for weight in layer.parameters():
            weight.data = torch.randint(-9, 10, weight.shape).double() / 8 + 1 / 16
        outputs = tensors_in(layer(*eval(f"({arguments},)", names)))
        loss = sum(y.sin().sum() for y in outputs if y.requires_grad)
        leaves = [given[0], *layer.parameters()]
        grads = torch.autograd.grad(loss, leaves, create_graph=True)
        return grads, torch.autograd.grad(sum(grad.sin().sum() for grad in grads), leaves)

    assert_matches_torch(lambda *given: detached(run(*given)), *inputs(shapes), atol=1e-8)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("row", LAYERS)
def test_a_layer_matches_torch(row, dtype):
    source, shapes, arguments, *_ = *row.split(" | "), "x"

    def run(torch, *given):
        names = scope(torch) | dict(zip("xyz", given))
        layer = eval(source, names).to(getattr(torch, dtype))
        seen = [repr(layer), [(name, x.float() * 1) for name, x in layer.state_dict().items()]]
        for weight in layer.parameters():  # no 0s or 1s to hide behind
            weight.data = torch.randint(-9, 10, weight.shape).to(weight.dtype) / 8 + 1 / 16
        for training in True, True, False:
            outputs = tensors_in(layer.train(training)(*eval(f"({arguments},)", names)))
            seen += [outputs, [y.is_contiguous() for y in outputs[:1]]]
            losses = [y.sin().sum() for y in outputs if y.requires_grad]
            sum(losses).backward(retain_graph=True)
        return seen, [weight.grad for weight in layer.parameters()], list(layer.buffers())

    tolerance = 1e-8 if dtype == "float64" else 2e-4  # three passes add up in each gradient
    atol = max(tolerance, 1e-6)  # initial weights are drawn in float32
    assert_matches_torch(run, *inputs(shapes, dtype), rtol=tolerance, atol=atol)


@pytest.mark.parametrize("source, target", [(torch, tinygrad_w2v), (tinygrad_w2v, torch)])
def test_a_whole_layer_moves_between_the_libraries(source, target):
    for row in LAYERS:
        if "padding_mode" in row and target is torch:
            continue  # torch raises, for want of a list that it keeps for these
        code, shapes, arguments, *_ = *row.split(" | "), "x"
        source.save(layer := eval(code, scope(source)).eval(), file := io.BytesIO())
        loaded, outputs = target.load(io.BytesIO(file.getvalue()), weights_only=False), []
        for library, module in (source, layer), (target, loaded):
            given = dict(zip("xyz", map(library.tensor, inputs(shapes, "float32"))))
            y = module(*eval(f"({arguments},)", scope(library) | given))
            outputs.append(tensors_in(y)[0].detach().numpy())
            assert repr(module).startswith(code.partition("(")[0])
        np.testing.assert_allclose(*outputs, rtol=1e-4, atol=1e-4, err_msg=row)


@pytest.mark.parametrize("option", ["add_bias_kv", "add_zero_attn"])
def test_attention_that_torch_saved_with_an_option_we_lack_never_runs(option):
    torch.save(torch.nn.MultiheadAttention(2, 1, **{option: True}), file := io.BytesIO())
    x = tinygrad_w2v.ones(3, 2)
    with pytest.raises(RuntimeError, match=option):
        tinygrad_w2v.load(io.BytesIO(file.getvalue()))(x, x, x)


def test_torch_can_use_our_list_of_parameters():
    tinygrad_w2v.save(nn.ParameterList([tinygrad_w2v.ones(2)]), file := io.BytesIO())
    loaded = torch.load(io.BytesIO(file.getvalue()), weights_only=False)
    assert [weight.tolist() for weight in loaded] == [[1, 1]]


FUNCTIONS = """
F.pad(x, (1, 2)) | 3,4
F.pad(x, (-1, 2, 1, -2), value=7) | 2,3,4
F.pad(x, (0, 0, 0, 0, 1, 0)) | 2,3,4
F.pad(x, (2, 1, 0, 2), 'reflect') | 2,3,4
F.pad(x, (5, -1), 'replicate') | 2,3,4
F.pad(x, (4, 1), 'circular') | 2,3,4
F.pad(x, (-1, 2), 'circular') | 2,3,4
F.conv1d(x, y, z, 2, 1) | 2,3,6 4,3,2 4
F.conv2d(x, y, padding=(1, 0), groups=2) | 2,4,5,5 2,2,3,3
F.conv2d(x[:0], y) | 2,2,5,5 2,2,3,3
F.max_pool2d(x, (2, 2)).view(-1, 12) | 2,3,4,4
F.max_pool1d(x, x.size(2)) | 2,3,4
F.avg_pool2d(x, x.size()[2:]) | 2,3,4,5
F.layer_norm(x, x.shape[1:], y, z) | 2,3,4 3,4 3,4
F.batch_norm(x, None, None, y, z, True) | 4,3 3 3
F.scaled_dot_product_attention(x, y, z) | 2,3,4 2,5,4 2,5,6
F.scaled_dot_product_attention(x, y, z, is_causal=True, scale=2) | 2,2,3,4 2,2,5,4 2,2,5,4
F.scaled_dot_product_attention(*[x.transpose(1, 2)] * 3).transpose(1, 2).view(2, 3, 8) | 2,3,2,4
F.dropout(F.gelu(x.float().mT)) | 2,3,4
F.max_pool1d(x[:0], 2) | 2,3,4
F.scaled_dot_product_attention(x, x, x, y, 0.4) | 2,2,3,4 3,3
F.scaled_dot_product_attention(x, x, x, torch.ones(3, 3).tril(-1).bool()) | 2,2,3,4
rnn.pad_sequence([x, y, x[:0]], padding_value=-1) | 2,3 4,3
rnn.pad_sequence((x, y), True) | 2 4
rnn.pad_packed_sequence(rnn.pack_padded_sequence(x, T([2, 4, 2]), True, False), True, 9, 6) | 3,5,2
rnn.pad_packed_sequence(rnn.pack_padded_sequence(x, [4, 2, 2])) | 5,3
rnn.pad_packed_sequence(rnn.PackedSequence(x, T([3, 1]), T([2, 0, 1]))) | 4,2
""".strip().splitlines()


@pytest.mark.parametrize("row", FUNCTIONS)
def test_a_function_matches_torch(row):
    source, shapes = row.split(" | ")
    assert_matches_torch(
        lambda torch, *given: eval(source, scope(torch) | dict(zip("xyz", given))), *inputs(shapes)
    )


test_as_in_torch = sessions(
    mistakes="""
        nn.MultiheadAttention(4, 2)(torch.ones(5, 2, 4), *torch.ones(2, 3, 4))
        x, rnn = torch.ones(4, 3, 2), nn.utils.rnn
        nn.LSTM(5, 3)(x)
        nn.LSTM(2, 3)(x, (torch.ones(1, 1, 3), torch.ones(1, 1, 3)))
        nn.LSTM(2, 3)(x, torch.ones(1, 3, 3))
        nn.LSTM(2, 3)(x[None])
        nn.LSTM(2, 3)(x[:0])
        nn.GRU(2, 3)(x, torch.ones(3, 3))
        nn.GRUCell(2, 3)(x)
        nn.GRUCell(2, 3)(x[0], torch.ones(1, 3))
        nn.RNN(2, 0)
        nn.RNN(2, 3, nonlinearity="sigmoid")
        nn.LSTM(2, 3, dropout=2)
        rnn.pack_padded_sequence(x, [1, 2, 3])
        rnn.pack_padded_sequence(x, [2, 1, 0])
        rnn.pad_packed_sequence(rnn.pack_padded_sequence(x, [3, 2, 1]), total_length=2)
        rnn.pad_sequence([])
        nn.LayerNorm(3)(x)
        nn.BatchNorm1d(2)(x)
        nn.BatchNorm1d(1)(x[0])
        nn.BatchNorm1d(2)(x[0, :1])
        nn.BatchNorm2d(3)(x)
        nn.BatchNorm1d(3)(x.double())
        nn.MultiheadAttention(5, 2)
        nn.MultiheadAttention(2, 1)(x, x, x, is_causal=True)
        nn.MultiheadAttention(2, 1)(x, x, x, attn_mask=torch.ones(1, 4))
        nn.MultiheadAttention(2, 1)(x, x, x, torch.ones(1, 4))
        nn.Conv1d(2, 2, 1)(x)
        nn.Conv1d(3, 2, 3)(x)
        nn.Conv1d(3, 2, 1)(x.double())
        nn.Conv2d(3, 2, 1)(x[0])
        nn.Conv2d(3, 2, 1, groups=2)
        F.conv1d(x, x, stride=0)
        F.conv1d(x, x, stride=2, padding="same")
        F.conv1d(x, x, padding=-1)
        F.max_pool1d(x, 3)
        F.max_pool1d(x, 2, padding=2)
        F.pad(x, (1,))
        F.pad(x, (2, 2), "reflect")
        F.gelu(x, approximate="fast")
        nn.EmbeddingBag(3, 2)(T([1]))
        nn.EmbeddingBag(3, 2)(T([1, 2]), T([1]))
        F.smooth_l1_loss(x, x, beta=-1)
    """,
    a_large_weights_gradient_is_its_own="""
        layer, x = nn.Linear(300, 300, dtype=torch.float64), torch.rand(2, 300).double()
        twin = layer.weight.detach().clone().requires_grad_()
        loss = layer(layer(x)).sum() + F.linear(x, layer.weight + twin).sum()
        loss.backward(retain_graph=True)
        first = layer.weight.grad.clone()
        loss.backward(retain_graph=True)
        torch.allclose(layer.weight.grad, 2 * first), first.sum(), twin.grad.sum()
        _ = layer.weight.register_hook(lambda grad: grad * 3)
        torch.autograd.grad(loss, layer.weight)[0].sum(), layer.weight.grad.sum()
        [part.shape for part in layer(x.requires_grad_()).grad_fn(x.detach())[1:]]
    """,
    states_can_be_cut_off="""
        x = torch.ones(2, 1, 1)
        for layer in nn.GRU(1, 1), nn.RNN(1, 1), nn.RNN(1, 1, bidirectional=True):
            print(layer(x), layer(x)[1].detach_())
        [part.detach_() for part in (*nn.LSTM(1, 1)(x)[1], *nn.LSTMCell(1, 1)(x[0]))]
        nn.GRUCell(1, 1)(x[0]).detach_(), nn.RNNCell(1, 1)(x[0])
    """,
    a_size_changed_later="""
        x, step = torch.arange(6.0)[None].requires_grad_(), T(2)
        y = F.avg_pool1d(x, 1, [step])
        step += 1
        y.sum().backward(), x.grad
    """,
    initial_weights="""
        nn.init.orthogonal_(torch.empty(2, 3), 2), nn.init.orthogonal_(torch.empty(4, 1, 2))
        norm = nn.BatchNorm1d(2)
        _ = norm(torch.rand(3, 2))
        norm.reset_parameters(), list(norm.state_dict().values())
        nn.EmbeddingBag.from_pretrained(torch.ones(2, 2), mode="sum").weight
        nn.GRU(1, 1).flatten_parameters(), nn.RNNCell(1, 1, False).bias_ih
    """,
)


@pytest.mark.parametrize(
    "source",
    [
        *("TransformerEncoderLayer", "ConvTranspose2d", "Conv3d", "functional.conv3d"),
        *("LSTM(2, 3, proj_size=1)", "MultiheadAttention(2, 1, add_bias_kv=True)"),
        "MaxPool1d(1, return_indices=True)(nn.Parameter())",
    ],
)
def test_what_is_left_out_says_so(source):
    with pytest.raises((AttributeError, NotImplementedError), match="tinygrad_w2v does not have"):
        eval(f"nn.{source}", {"nn": nn})
