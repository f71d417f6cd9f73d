"""`tinygrad-w2v learn`: right answers pass, wrong ones fail at their own exercise."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import torch

from tinygrad_w2v.cli import main
from tinygrad_w2v.study.exercises import running
from tinygrad_w2v.study.exercises.holes import CORE, COURSE, EXERCISES, find_hole

ROOT = Path(__file__).parents[2]
NUMBERS = {exercise.function: exercise.number for exercise in reversed(EXERCISES)}
FILES = {exercise.function: exercise.file for exercise in EXERCISES}


class Learner:
    def __init__(self, folder, capsys):
        self.folder, self.core, self.capsys = folder, folder / "core", capsys

    def learn(self):
        status = main(["learn", str(self.folder)])
        return status, "".join(self.capsys.readouterr())

    def answer(self, function, code=None):
        """Fill a hole: with `code`, or else with the core's own lines."""
        file = self.core / FILES[function]
        lines = file.read_text("utf-8").splitlines()
        node, parts = find_hole("\n".join(lines), function)
        if code is None:
            source = (CORE / file.name).read_text("utf-8")
            real = find_hole(source, function)[1]
            code = "\n".join(source.splitlines()[real[0].lineno - 1 : real[-1].end_lineno])
        indent = "" if node.decorator_list else " " * parts[0].col_offset
        code = textwrap.indent(textwrap.dedent(code).strip("\n"), indent)
        lines[parts[0].lineno - 1 : parts[-1].end_lineno] = [code]
        file.write_text("\n".join(lines) + "\n", "utf-8")

    def answer_up_to(self, function, code):
        for earlier in NUMBERS:
            if NUMBERS[earlier] < NUMBERS[function]:
                self.answer(earlier)
        self.answer(function, code)
        return self.learn()

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


@pytest.fixture
def learner(tmp_path, capsys):
    learner = Learner(tmp_path / "my engine", capsys)
    status, said = learner.learn()
    assert status == 0 and "exercise 1:" in said
    return learner


def stopped_at(said):
    return int(re.search(r"\.py:\d+: exercise (\d+):", said)[1])


def test_each_exercise_is_graded_while_the_later_ones_are_blank(learner):
    for function in sorted(NUMBERS, key=NUMBERS.get):
        before = learner.files()
        status, said = learner.learn()
        assert (status, stopped_at(said)) == (1, NUMBERS[function]) and learner.files() == before
        file, line = re.search(r"(.*\.py):(\d+): exercise", said).groups()
        assert "TODO" in Path(file).read_text("utf-8").splitlines()[int(line) - 1]
        assert re.search("\nexpected: .*\nactual: +a TODO.*\nHint: ", said)
        learner.answer(function)
    status, said = learner.learn()
    assert status == 0 and "likeliest around quick: brown fox the" in said


def test_no_answer_is_left_in_the_files_or_the_hints(learner):
    shown = "".join(text.decode() for text in learner.files().values())
    shown += "".join(exercise.hint for exercise in EXERCISES)
    for giveaway in "dy * b", "dy / x", "np.ones(shape", "b.T", "dy * y", "+= dy", "newest", "-=":
        assert giveaway in "".join(path.read_text("utf-8") for path in CORE.glob("*.py"))
        assert giveaway not in shown


def test_the_known_losses_are_torchs():
    code = COURSE["skip_gram"]["code"].replace("._array", ".detach()").rsplit("\n", 1)[0]
    names = dict(Tensor=torch.tensor, Parameter=torch.nn.Parameter, Module=torch.nn.Module)
    exec(code, names := names | dict(SGD=torch.optim.SGD))
    losses = names["losses"]
    assert [losses[0], losses[-1]] == pytest.approx(COURSE["skip_gram"]["expected"], abs=1e-6)


def loop(pick="max(grads, key=lambda node: node.time)", add="grads[source] + part", fit=True):
    return f"""
        while grads:
            node = {pick}
            for source, part in visit(node, grads.pop(node)):
                part = {"unbroadcast(part, source.shape)" if fit else "part"}
                grads[source] = {add} if source in grads else part
    """


def leaf(first, later):
    return f"t = self.tensor\nif t.grad is None: t.grad = {first}\nelse: {later}\nreturn []"


WALK = """
    for member in self._members():
        if isinstance(member, Parameter): yield member
        elif isinstance(member, Module): yield from member.parameters()
"""
FORGETFUL_WALK = """
    found = []
    for member in self._members():
        if isinstance(member, Parameter): found.append(member)
        elif isinstance(member, Module): found = list(member.parameters())
    return set(found)
"""
WRONG = [
    ("mul", "@op(a=lambda dy, b: b, b=lambda dy, a: a)"),
    ("mul", "@op(a=lambda dy, a: dy * a, b=lambda dy, b: dy * b)"),
    ("mul", "@op(a=lambda dy: dy * b, b=lambda dy: dy * a)"),
    ("mul", "@op(a=lambda dy, b: dy.__imul__(b), b=lambda dy, a: dy * a)"),
    ("mul", "@op(a=lambda dy: ..., b=lambda dy: None)"),
    ("log", "@op(x=lambda dy, x: 1 / x)"),
    ("log", "@op(x=lambda dy, y: dy / y)"),
    ("sum", "@op(x=lambda dy: dy)"),
    ("sum", "@op(x=lambda dy, shape: np.ones(shape))"),
    ("matmul", "@op(a=lambda dy, b: dy @ b, b=lambda dy, a: a.T @ dy)"),
    ("matmul", "@op(a=lambda dy, b: dy @ b.T, b=lambda dy, a: dy @ a.T)"),
    ("softmax", "@op(x=lambda dy, y: dy * y * (1 - y))"),
    ("softmax", "@op(x=lambda dy, y: y * (dy - (dy * y).sum(-1, keepdims=True)))"),
    ("softmax", "@op(x=lambda dy, y, axis: y * (dy - (dy * y).sum(axis)))"),
    ("unbroadcast", "while grad.ndim > len(shape): grad = grad.sum(0)\nreturn grad"),
    ("unbroadcast", "return grad if grad.shape == shape else grad.sum(-1).reshape(shape)"),
    ("Leaf.backward", leaf("Tensor(dy.copy())", "t.grad._array = dy")),
    ("Leaf.backward", leaf("Tensor(dy)", "t.grad._array += dy")),
    ("Leaf.backward", leaf("dy", "t.grad = t.grad + dy")),
    ("Leaf.backward", leaf("Tensor(dy)", "t.grad += Tensor(dy)").replace("[]", "None")),
    ("backward", loop(add="part")),
    ("backward", loop(add="grads[source].__iadd__(part)")),
    ("backward", loop(fit=False)),
    ("Module.parameters", WALK),
    ("Module.parameters", "return [m for m in self._members() if isinstance(m, Parameter)]"),
    ("Module.parameters", FORGETFUL_WALK),
    ("Module.zero_grad", "self.grad = None"),
    ("Module.zero_grad", "for p in self.parameters(): p.grad = 0"),
    ("descend", "weight += lr * grad"),
    ("descend", "weight = weight - lr * grad"),
    ("descend", "weight -= 0.1 * grad"),
]


@pytest.mark.parametrize("function, code", WRONG)
def test_a_wrong_answer_fails_at_its_own_exercise(learner, function, code):
    status, said = learner.answer_up_to(function, code)
    assert (status, stopped_at(said)) == (1, NUMBERS[function]) and "TODO" not in said


@pytest.mark.parametrize(
    "pick", ["next(iter(grads))", "list(grads)[-1]", "min(grads, key=lambda node: node.time)"]
)
def test_visiting_too_early_fails_though_the_gradients_are_right(learner, pick):
    status, said = learner.answer_up_to("backward", loop(pick))
    assert status == 1 and "exercise 9: The order" in said and "expected: 1\n" in said


def test_right_answers_pass_however_they_are_spelled(learner):
    for function, code in {
        "mul": "@op(b=lambda g, y, b: g * y / b, a=lambda g, a, b: np.multiply(b, g))",
        "log": "@op(x=lambda dy, y: print('here') or np.exp(-y) * dy)",
        "sum": "@op(x=lambda dy, x: dy * np.ones_like(x))",
        "matmul": "@op(a=lambda dy, b: np.einsum('ij,kj', dy, b), b=lambda dy, a: (dy.T @ a).T)",
        "softmax": "@op(x=lambda d, y, axis: d * y - y * np.expand_dims((d * y).sum(axis), axis))",
        "unbroadcast": """
            padded = (1,) * (grad.ndim - len(shape)) + shape
            return grad.sum(tuple(i for i, n in enumerate(padded) if n == 1)).reshape(shape)
        """,
        "Leaf.backward": leaf("Tensor(dy)", "t.grad = t.grad + Tensor(dy)"),
        "backward": """
            order = []
            def sort(node):
                if node not in order:
                    for source, _, _ in node.edges: sort(source)
                    order.append(node)
            sort(*grads)
            for node in reversed(order):
                for source, part in node.backward(grads[node]):
                    grads[source] = grads.get(source, 0) + unbroadcast(part, source.shape)
        """,
        "Module.parameters": """
            own = {m for m in vars(self).values() if isinstance(m, Parameter)}
            return own.union(*(m.parameters() for m in self._members() if isinstance(m, Module)))
        """,
        "Module.zero_grad": "for p in self.parameters(): p.grad = Tensor(p._array * 0)",
        "descend": "weight[...] = weight - grad * lr",
    }.items():
        learner.answer(function, code)
    status, said = learner.learn()
    assert status == 0 and "43.242723" in said


@pytest.mark.parametrize(
    "code, expected",
    [
        ("while True: pass", "no end after"),
        ("while True:\n try: print('again')\n except Exception: pass", "printed:  again"),
        ("return unbroadcast(grad, shape)", "RecursionError"),
        ("exit()", "SystemExit"),
        ("input()", "EOFError"),
        ("print('shape is', shape)", "printed:  shape is (3,)"),
    ],
)
def test_an_accident_gets_a_plain_message(learner, monkeypatch, code, expected):
    monkeypatch.setattr(running, "PATIENCE", 1)
    status, said = learner.answer_up_to("unbroadcast", code)
    assert (status, stopped_at(said)) == (1, 6) and expected in said and len(said) < 2000


@pytest.mark.parametrize(
    "line, expected",
    [
        ("x = (", "SyntaxError: '(' was never closed"),
        ("while True: pass", "no end after"),
        ("op(x=lambda dy, z: z)(lambda x: x)", "may ask for any of ['y', 'x']"),
    ],
)
def test_a_core_that_cannot_be_imported_is_told_where(learner, monkeypatch, line, expected):
    monkeypatch.setattr(running, "PATIENCE", 1)
    file = learner.core / "ops.py"
    file.write_text(text := file.read_text("utf-8") + line, "utf-8")
    status, said = learner.learn()
    assert status == 1 and expected in said and f"{file}:{len(text.splitlines())}\n" in said


def test_only_a_deleted_file_is_written_again(learner):
    learner.answer("mul")
    before = learner.files()
    (learner.core / "graph.py").unlink()
    status, said = learner.learn()
    assert "graph.py was missing" in said and stopped_at(said) == 2 and learner.files() == before


def test_other_files_are_left_alone(tmp_path, capsys):
    learner = Learner(tmp_path, capsys)
    learner.core.mkdir()
    for name in "core/ops.py", "numpy.py":
        (tmp_path / name).write_text("mine")
    before = learner.files()
    status, said = learner.learn()
    assert status == 2 and "something other than" in said and learner.files() == before
    (tmp_path / "core/ops.py").unlink()
    assert learner.learn()[0] == 0 and stopped_at(learner.learn()[1]) == 1
    assert (tmp_path / "numpy.py").read_text() == "mine"


def test_the_manual_shows_what_the_command_prints(learner):
    code = "@op(a=lambda dy, b: dy @ b, b=lambda dy, a: a.T @ dy)"
    said = learner.answer_up_to("matmul", code)[1].replace(str(learner.folder), "mine")
    page = (ROOT / "docs/learn.md").read_text("utf-8")
    assert re.sub(r":\d+:", ":", said) in re.sub(r":\d+:", ":", page)
    assert all(f"| {each.number} | {each.title} | `{each.file}` |" in page for each in EXERCISES)


def test_the_real_core_passes_from_the_command_line():
    command = [sys.executable, "-m", "tinygrad_w2v", "learn", "tinygrad_w2v"]
    assert "All pass" in subprocess.check_output(command, cwd=ROOT, text=True)


def test_an_endless_loop_that_catches_everything_still_ends(learner):
    learner.answer_up_to("unbroadcast", "TODO")
    learner.answer("unbroadcast", "while True:\n try: [0 for _ in range(9**6)]\n except: pass")
    code = f"from {running.__package__} import grading, running; running.PATIENCE = 0.5; "
    command = [sys.executable, "-c", code + f"grading.learn({str(learner.folder)!r})"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=100)
    assert done.returncode == 1 and "passed  5" in done.stdout and "endless loop" in done.stdout
