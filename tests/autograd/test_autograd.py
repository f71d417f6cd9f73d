import tinygrad_w2v as torch
from tests.oracle import sessions

CUBE = """
        class Cube(torch.autograd.Function):
            slope = 3
            @staticmethod
            def forward(ctx, x, scale):
                ctx.save_for_backward(x)
                ctx.scale = scale
                return scale * x**3
            @staticmethod
            def backward(ctx, grad):
                (x,) = ctx.saved_tensors
                return grad * ctx.scale * Cube.slope * x**2, None
        x = T([1.0, 2], dtype=torch.float64, requires_grad=True)
"""

test_as_in_torch = sessions(
    function=CUBE
    + """
        y = Cube.apply(x, 2)
        y, Cube.apply(x.detach(), 1)
        y.sum().backward()
        x.grad
        y.sum().backward()
        inner = x * 1
        y = Cube.apply(inner, 1)
        inner += 1
        y.sum().backward()
        Cube()(x, 1)
    """,
    gradcheck=CUBE
    + """
        torch.autograd.gradcheck(Cube.apply, (x, 2)), x.grad
        torch.autograd.gradcheck(lambda x: (x.softmax(0), x[0]), x)
        Cube.slope = 2
        torch.autograd.gradcheck(Cube.apply, (x, 2), raise_exception=False)
        torch.autograd.gradcheck(Cube.apply, (x, 2))
        torch.autograd.gradcheck(Cube.apply, (x.detach(), 2))
    """,
    several_results="""
        class Both(torch.autograd.Function):
            @staticmethod
            def forward(a, b):
                return a + b, a * 2, a.argmax(), "text"
            @staticmethod
            def setup_context(ctx, inputs, output):
                print(ctx.needs_input_grad)
            @staticmethod
            def backward(ctx, first, second, third, fourth):
                print(first, second, third, fourth)
                return first + 2 * second, first
        a, b = torch.ones(2, requires_grad=True), torch.ones((), requires_grad=True)
        results = Both.apply(a, b)
        results
        results[0].sum().backward()
        (results[0] + 3 * results[1]).sum().backward()
        a.grad, b.grad
    """,
    inputs_handed_back="""
        class Same(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.mark_non_differentiable(x)
                return x
        x = T([1.0], requires_grad=True)
        Same.apply(x), torch.no_grad(Same.apply)(x)
    """,
    bad_backwards="""
        class Reverse(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x, answer):
                ctx.answer = answer
                return x
            @staticmethod
            def backward(ctx, grad):
                return ctx.answer(grad)
        x = torch.ones(2, requires_grad=True)
        Reverse.apply(x, lambda grad: (-grad, None)).sum().backward()
        Reverse.apply(x, lambda grad: grad).sum().backward()
        Reverse.apply(x, lambda grad: (torch.ones(3), None)).sum().backward()
        Reverse.apply(x, lambda grad: (1.0, None)).sum().backward()
        x.is_leaf
    """,
    grad="""
        a, b, unused = (T([1.0, 2], requires_grad=True) for _ in range(3))
        middle = a * b
        _ = b.register_hook(lambda grad: print("b's hook"))
        y = (middle * middle).sum()
        torch.autograd.grad(y, [middle, a], retain_graph=True), a.grad, b.grad
        torch.autograd.grad(y, unused, retain_graph=True)
        torch.autograd.grad([y, middle], [unused, b], [None, T([1.0, 0])], True, allow_unused=True)
        torch.autograd.grad(y, T(1.0))
        torch.autograd.grad(y, middle)
        middle.sum().backward()
        a.grad
        seed = torch.ones(2)
        first, second = torch.autograd.grad(a + unused, [a, unused], seed)
        torch.autograd.backward([a.sum(), a * 2], [None, seed])
        a.grad, first, second
    """,
)


def test_a_write_to_one_result_cannot_change_another_unseen():
    class Twice(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            y = x * 2
            return y, y[:]

        @staticmethod
        def backward(ctx, first, second):
            return 2 * (first + second)

    x = torch.ones(1, requires_grad=True)
    first, second = Twice.apply(x)
    first *= 5
    second.backward()
    assert second.item() == x.grad.item() == 2
