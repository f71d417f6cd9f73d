from tests.oracle import sessions

SQUARE = """
        class Square(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.save_for_backward(x)
                return x * x
            @staticmethod
            def backward(ctx, grad):
                return 2 * ctx.saved_tensors[0] * grad
        x = T([1.0, 2], dtype=torch.float64, requires_grad=True)
        grad = torch.autograd.grad
"""

test_as_in_torch = sessions(
    a_saved_result_among_several="""
        class Two(torch.autograd.Function):
            @staticmethod
            def forward(ctx, k, x):
                ctx.save_for_backward(y := x.exp())
                return x * 2, y

            @staticmethod
            def backward(ctx, first, second):
                return None, first * 2 + second * ctx.saved_tensors[0]

        x = T([1.0, 2.0], requires_grad=True); a, b = Two.apply(3, x)
        len(b.grad_fn.next_functions), (b * 2).grad_fn.next_functions[0][1]
        (slope,) = torch.autograd.grad((a * b).sum(), x, create_graph=True)
        torch.autograd.grad(slope.sum(), b, retain_graph=True)
        _ = b.register_hook(lambda g: g * 2); slope.sum().backward(); x.grad
    """,
    to_any_order="""
        x = T(2.0, requires_grad=True)
        y = x**4
        for _ in range(5):
            (y,) = torch.autograd.grad(y, x, create_graph=True)
            print(y.item(), y.requires_grad)
    """,
    backward_leaves_a_graph_on_grad="""
        w = T([1.0, 2], requires_grad=True)
        for _ in range(2):
            (w**3).sum().backward(create_graph=True)
        slope, w.grad = w.grad, None
        slope.detach(), slope.requires_grad, slope.sum().backward(), w.grad
    """,
    gradient_penalty="""
        critic = nn.Sequential(nn.Linear(3, 4), nn.LeakyReLU(0.2), nn.Linear(4, 4), nn.ReLU())
        x = torch.randn(5, 3, requires_grad=True)
        y = critic(x)
        (slope,) = torch.autograd.grad(y, x, torch.ones_like(y), True, True, only_inputs=True)
        ((slope.norm(2, dim=1) - 1) ** 2).mean().backward()
        [p.grad + 0 for p in critic.parameters()], x.grad + 0
    """,
    learning_to_learn="""
        w, x, y = torch.randn(3, 4, requires_grad=True), torch.randn(6, 4), torch.arange(6) % 3
        fast = w
        for _ in range(2):
            loss = F.cross_entropy(F.linear(x, fast), y)
            fast = fast - 0.5 * torch.autograd.grad(loss, fast, create_graph=True)[0]
        F.cross_entropy(F.linear(x, fast), y).backward(), w.grad
    """,
    through_views_writes_and_hooks="""
        w = T([1.0, 2, 3], dtype=torch.float64, requires_grad=True)
        out = torch.zeros(2, 3).double()
        out[0] = w * w
        row = out[1]
        row += w.exp()
        out[:, 1:] *= w[:2]
        _ = out.register_hook(lambda grad: grad * grad)
        (slope,) = torch.autograd.grad((out * row).sum(), w, create_graph=True)
        slope.detach(), torch.autograd.grad(slope.log().sum(), w)
    """,
    at_extremes="""
        x = T([-1000.0, 0, 1000], requires_grad=True)
        for f in F.logsigmoid, torch.sigmoid, torch.relu, torch.abs, torch.prod, torch.square:
            (slope,) = torch.autograd.grad(f(x).sum(), x, create_graph=True)
            print(torch.autograd.grad(slope.sum(), x)[0] + 0)
    """,
    only_some_inputs="""
        a, b = torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)
        middle = a * b
        (middle * 3).sum().backward(inputs=[a, middle], retain_graph=True)
        a.grad, b.grad, middle.grad
        torch.autograd.backward(middle.sum(), inputs=b, retain_graph=True), a.grad, b.grad
        middle.sum().backward(inputs=[])
        middle.sum().backward(inputs=[T(1.0)])
    """,
    a_users_function=SQUARE
    + """
        (slope,) = grad(Square.apply(Square.apply(x)).sum(), x, create_graph=True)
        grad(slope.sum(), x), torch.autograd.gradgradcheck(Square.apply, x), torch.rand(1)
        class Both(torch.autograd.Function):
            @staticmethod
            def forward(x, scale=3):
                return (x * scale).exp(), x.sin()
            @staticmethod
            def setup_context(ctx, inputs, output):
                ctx.scale = inputs[1]
                ctx.save_for_backward(inputs[0], output[0])
            @staticmethod
            def backward(ctx, first, second):
                x, y = ctx.saved_tensors
                return first * y * ctx.scale + second * x.cos(), None
        (slope,) = grad(torch.mul(*Both.apply(x)).sum(), x, create_graph=True)
        grad(slope.sum(), x), Both.apply(x, scale=1)[0]
    """,
    once_differentiable=SQUARE
    + """
        Square.backward = staticmethod(torch.autograd.function.once_differentiable(Square.backward))
        grad(Square.apply(x).sum(), x)
        (slope,) = grad(Square.apply(x).exp().sum(), x, create_graph=True)
        slope.detach()
        slope.sum().backward()
    """,
    gradcheck_knows_the_usual_slips=SQUARE
    + """
        check = lambda f: torch.autograd.gradcheck(f, x, raise_exception=False)
        check(Square.apply), check(lambda x: (x * 2, x.detach().max())), check(torch.Tensor.detach)
        Square.forward = staticmethod(lambda ctx, x: ctx.save_for_backward(x) or (x * x).sum())
        Square.backward = staticmethod(lambda ctx, grad: 2 * ctx.saved_tensors[0])
        check(Square.apply), x
        Square.backward = staticmethod(lambda ctx, grad: 2 * ctx.saved_tensors[0] * grad)
        check(Square.apply), check(lambda x: x * torch.rand(2)), x.grad
    """,
    a_failed_pass_leaves_nothing_behind="""
        class Two(torch.autograd.Function):
            forward = staticmethod(lambda ctx, a: (a * 2, a * 3))
            backward = staticmethod(lambda ctx, g, h: 2 * g + 3 * h)
        a = torch.ones(1, requires_grad=True)
        p, q = Two.apply(a)
        with p.register_hook(lambda grad: 1 / 0):
            (p + q).backward(retain_graph=True)
        p.backward(), a.grad
    """,
    jacobian_and_hessian="""
        jacobian, hessian = torch.autograd.functional.jacobian, torch.autograd.functional.hessian
        x, y = T([1.0, 2]), T([[3.0, 4]], requires_grad=True)
        jacobian(torch.exp, x), jacobian(lambda x, y: (x * y, x.sum()), (x, y))
        jacobian(lambda x: torch.ones(3), x)
        hessian(lambda x: (x**3).prod(), x), hessian(lambda x, y: (x * y * y).sum(), (x, y))
        hessian(torch.sum, x), torch.no_grad(hessian)(lambda x: x @ x, x)
        hessian(lambda y: (y**3).sum(), y, create_graph=True).sum().backward(), y.grad
        jacobian(lambda x, y: x * 2, (x, y), strict=True)
        hessian(torch.exp, x)
        jacobian(torch.exp, [1.0])
    """,
)
