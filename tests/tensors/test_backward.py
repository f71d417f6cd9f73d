"""The backward pass, and the faults that small autograd libraries are known for."""

import gc
import threading
import weakref

import numpy as np
import pytest

import tinygrad_w2v as torch
from tests.oracle import sessions

test_as_in_torch = sessions(
    a_view_of_data_that_was_replaced="""
        w = torch.ones(2, requires_grad=True); v = w[:1]; w.data = w.data * 2
        with torch.no_grad(): w += 1
        v.requires_grad, v.data
    """,
    an_exception_reaches_a_decorated_generator="""
        @torch.no_grad()
        def modes():
            try:
                yield torch.is_grad_enabled()
            except ValueError:
                yield "caught", torch.is_grad_enabled()
            finally:
                print(torch.is_grad_enabled())

        each = modes(); next(each); each.throw(ValueError()); each.close()
    """,
    a_write_that_spoils_its_own_operand="""
        w = T([2.0, 3.0], requires_grad=True)
        y = w * 1; y *= y; y.sum().backward()
        y = w * 1; y /= y; y.sum().backward()
        y = w * 1; y.mul_(y.detach()).sum().backward()
        y = w * 1; y.pow_(y[...]).sum().backward()
        y = w * 1; y += y; y.relu_().sum().backward(); w.grad
    """,
    a_view_retains_its_gradient_after_a_write_to_its_base="""
        h = torch.ones(2, requires_grad=True) * 1; v = h[:1]; v.retain_grad(); h.mul_(2)
        v.sum().backward(); v.grad, v.retains_grad
    """,
    hooks_on_what_is_asked_for="""
        x = torch.ones(2, requires_grad=True); y = x * 1; _ = y.register_hook(lambda g: g * 10)
        torch.autograd.grad(y[0], [y], retain_graph=True)
        torch.autograd.grad(y[0], [y, x], retain_graph=True)
        y[0].backward(inputs=[y, x]); y.grad, x.grad
        torch.autograd.grad(x.sum(), [1.0]); x.sum().backward(inputs=[2])
    """,
    data_from_a_tensor_that_shows_part_of_this_one="""
        a, b = T([1.0, 2.0, 3.0]), T([0.0]); b.data = a[1:]; a.data = b; a
    """,
    gradients_that_are_views_or_out_of_date="""
        layer, flat = nn.Linear(2, 1), torch.ones(4); layer.weight.grad = flat[:2].view(1, 2)
        layer.zero_grad(set_to_none=False); flat
        x = torch.ones(3, requires_grad=True); x.sum().backward()
        x.data = torch.ones(2); x.sum().backward()
    """,
    value_used_twice="""
        x = T(3.0, requires_grad=True)
        (x * x + x).backward()
        x.grad
    """,
    gradients_add_up="""
        x = T([1.0, 2.0], requires_grad=True)
        x.sum().backward()
        first = x.grad
        (3 * x).sum().backward()
        x.grad, first, first is x.grad
    """,
    backward_on_a_leaf="""
        x = T([2.0], requires_grad=True)
        x.backward()
        x.grad
    """,
    gradients_share_no_memory="""
        a, b, c = (torch.ones(2, requires_grad=True) for _ in range(3))
        seed = torch.ones(2)
        (a + b + c).backward(seed)
        a.grad += 1
        c.grad *= 7
        a.grad, b.grad, seed
        (a + b).sum().backward()
        a.grad, b.grad, seed
    """,
    gradient_is_laid_out_like_its_tensor="""
        w = torch.ones(2, 3, requires_grad=True)
        (w.t() * torch.ones(3, 2).double()).sum().backward()
        w.grad.view(-1), w.grad.stride()
    """,
    second_backward="""
        x = T([1.0, 2.0], requires_grad=True)
        y = (x * x).sum()
        y.backward(retain_graph=True)
        y.backward()
        y.backward()
        x.grad
        nothing_saved = (x + 1).sum()
        nothing_saved.backward()
        nothing_saved.backward()
        x.grad
    """,
    bad_starts="""
        x = torch.ones(2, requires_grad=True)
        (x * 2).backward()
        (x * 2).backward(torch.ones(3))
        torch.ones(1).backward()
        (x * 2).backward(T([1, 2]))
        x.grad
    """,
    changed_input="""
        w, x = torch.ones(2, requires_grad=True), torch.ones(2)
        for change in [x.detach().zero_, x[0].zero_, x.data.zero_, w.detach().zero_]:
            y = (w * x).sum()
            _ = change()
            try:
                y.backward()
                print(w.grad)
            except RuntimeError:
                print("caught")
    """,
    changed_through_other_memory="""
        w = torch.ones(2, 2, requires_grad=True)
        x = torch.from_numpy(np.ones((2, 2)).view(np.matrix)).float().t()[0]
        y = (w * x).sum()
        _ = x.zero_()
        y.backward()
        x = torch.from_numpy(np.frombuffer(bytearray(16), "f").view(np.recarray))
        y = (w * x[:2]).sum()
        x[3] = 1
        y.backward()
        x = torch.ones(2)
        y = (w * x).sum()
        x += 1
        x.data = torch.ones(2)
        x += 1
        y.backward()
        x._version
    """,
    changed_after_swapping_data="""
        w = T([1.0, 2], requires_grad=True)
        y, kept = (w * w).sum(), w.data
        w.data = torch.zeros(2)
        w.data = kept
        _ = w.detach().add_(10)
        y.backward()
        hidden = w * 1
        view, kept = hidden[:1], hidden.data
        hidden.data = torch.ones(2)
        hidden.data = kept
        hidden.mul_(2), view.sum().backward(), w.grad
    """,
    changed_but_not_saved="""
        x, w = map(torch.from_numpy, np.arange(4.0).reshape(2, 2))
        y = (w.requires_grad_() * x).sum()
        w.detach().add_(1), y.backward(), w.grad
        w, x = torch.ones(2, requires_grad=True), T([2.0, 3])
        hidden = w * 2
        uses = [hidden * x, hidden.exp(), hidden @ x, w * hidden.data, (hidden + x).log()]
        hidden += 1
        torch.autograd.backward([use.sum() for use in uses]), w.grad
    """,
    changed_result="""
        y = T(1.0, requires_grad=True).tanh()
        y += 1
        y.backward()
        y = torch.ones(2, requires_grad=True).exp()
        y += 1
        y.sum().backward()
        z = (torch.ones(2, requires_grad=True) * 2).relu_()
        z += 1
        z.sum().backward()
    """,
    changed_index_or_mask="""
        w, index, mask = torch.ones(3, 3, requires_grad=True), T([0, 1, 1]), T([True, False, True])
        uses = [w[index], w[mask], F.embedding(index, w), w.masked_fill(mask, 0)]
        uses += [F.cross_entropy(w, index), w.where(mask, 0), w.gather(0, index[None])]
        index[0], mask[0] = 2, False
        for use in uses:
            try:
                use.sum().backward()
            except RuntimeError:
                print("caught")
    """,
    grad_mode="""
        x = torch.ones(1, requires_grad=True)
        with torch.no_grad():
            print(x * 2, torch.is_grad_enabled(), x.numpy())
            with torch.enable_grad():
                print(x * 2)
        _ = torch.set_grad_enabled(False)
        x * 2
        _ = torch.set_grad_enabled(True)
        with torch.set_grad_enabled(False):
            print(x * 2)
        torch.no_grad()(lambda: x * 2)(), torch.no_grad(lambda: x * 2)(), x * 2
        @torch.no_grad()
        def doubles():
            yield x * 2
            yield x * 2
        [(inside, x * 2) for inside in doubles()]
        with torch.no_grad():
            1 / 0
        torch.is_grad_enabled()
    """,
    frozen_between_forward_and_backward="""
        w, v = torch.ones(1, requires_grad=True), torch.ones(1, requires_grad=True)
        y = w * v
        w.requires_grad = False
        _ = v.requires_grad_(False).requires_grad_(True)
        y.backward()
        w.grad, v.grad
    """,
    graph_attributes="""
        x = torch.ones(1, requires_grad=True)
        y = x * 2 + x
        y.grad_fn, y.grad_fn.name(), y.is_leaf, x.is_leaf, x.grad_fn
        y.grad_fn.next_functions, y.grad_fn.next_functions[1][0].variable is x
        y.requires_grad = False
        T([1]).requires_grad_()
        x.grad = torch.ones(2)
        x.grad = 1
    """,
)


def test_a_deep_diamond_visits_each_node_once():
    y = x = torch.tensor(1.0, dtype=torch.float64, requires_grad=True)
    for _ in range(50):
        y = y + y
    y.backward()
    assert x.grad.item() == 2.0**50


def test_a_long_chain_needs_no_recursion_to_run_or_to_free():
    y = x = torch.tensor(0.0, requires_grad=True)
    for _ in range(100_000):
        y = y + x
    y.backward()
    assert x.grad.item() == 100_001
    last = weakref.ref(y.grad_fn)
    del y
    assert last() is None


def test_backward_frees_what_was_saved_and_nothing_waits_for_the_garbage_collector():
    gc.disable()
    try:
        x = torch.ones(3, requires_grad=True)
        hidden = x.exp()
        hidden.retain_grad()
        saved, leaf, loss = weakref.ref(hidden._array), weakref.ref(x), hidden[1:].sum()
        del hidden
        assert saved() is not None
        loss.backward()
        del x
        assert saved() is None and leaf() is None
    finally:
        gc.enable()


def test_the_graph_does_not_hold_on_to_what_it_did_not_save():
    hidden = torch.ones(3, requires_grad=True) + 1
    hidden += 1
    array, loss = weakref.ref(hidden._array), (hidden * 0.5).sum()
    del hidden
    assert array() is None and loss.requires_grad


def test_threads_have_their_own_mode_and_may_share_a_leaf():
    w = torch.zeros(5000, requires_grad=True)

    def work():
        for _ in range(200):
            (w * 2).sum().backward()

    threads = [threading.Thread(target=work) for _ in range(4)]
    with torch.no_grad():
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert w.grad.tolist() == [1600] * 5000


def test_numpy_keeps_its_own_warnings():
    torch.zeros(1, requires_grad=True).log().backward()
    with pytest.warns(RuntimeWarning):
        np.log(np.zeros(1))


def test_a_hook_runs_with_its_users_numpy_print_options():
    x, printed = torch.tensor([1 / 3], requires_grad=True), []
    x.register_hook(lambda grad: printed.append(str(grad.numpy())))
    with np.printoptions(precision=2):
        (x * x).sum().backward()
    assert printed == ["[0.67]"]


def test_the_first_gradient_must_be_a_tensor():
    with pytest.raises(TypeError, match="takes Tensors, not list"):
        torch.ones(2, requires_grad=True).exp().backward([1.0, 1.0])


def test_a_pass_for_a_recent_input_does_not_walk_the_older_graph():
    x = torch.ones(2, requires_grad=True) * 2
    recent = x * 3
    x._node.edges = None  # to look at it would raise
    recent = recent * 1
    assert torch.autograd.grad((recent * 5).sum(), recent)[0].tolist() == [5, 5]


def test_the_gradient_of_a_row_written_many_times_does_not_drift():
    row, table = torch.zeros(2, requires_grad=True), torch.zeros(10**6 + 1, 2)
    table[:] = row
    (table[1:] * 0.1).sum().backward()
    assert row.grad.tolist() == pytest.approx([1e5, 1e5], rel=1e-4)


def test_second_derivatives_leave_nothing_for_the_garbage_collector():
    def differentiate():
        x = torch.ones(2, 3, requires_grad=True)
        loss = torch.nn.functional.cross_entropy(x * x, torch.tensor([0, 1]))
        (slope,) = torch.autograd.grad(loss, x, create_graph=True)
        slope.sum().backward()
        assert loss.grad_fn.next_functions[0][0].name() == "LogSoftmaxBackward0"

    differentiate()
    gc.collect()
    gc.disable()
    try:
        differentiate()
        assert gc.collect() == 0
    finally:
        gc.enable()
