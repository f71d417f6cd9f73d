"""A warning names the user's own line, however deep it arises."""

import pytest

import tinygrad_w2v as torch


@pytest.mark.parametrize(
    "line",
    [
        "torch.set_num_threads(1)",
        "torch.optim.SGD([w, w])",
        "torch.optim.AdamW([w, w])",
        "torch.optim.lr_scheduler.StepLR(torch.optim.SGD([w]), 1).step()",
        "torch.nn.MSELoss()(w, w[:, None])",
        "(w * 2).grad",
    ],
)
def test_a_warning_names_the_users_line(line):
    program = compile(f"def lesson():\n    {line}\nlesson()", "lesson.py", "exec")
    with pytest.warns(UserWarning) as caught:
        exec(program, dict(torch=torch, w=torch.ones(2, requires_grad=True)))
    assert [(warning.filename, warning.lineno) for warning in caught] == [("lesson.py", 2)]
