"""The mistakes, each with its fix, and the list of those that a run has shown."""

import textwrap
from enum import Enum

from ...compat.caller import Line


class Mistake(Enum):
    """What is wrong, why it matters, and the fix."""

    FORGOT_ZERO_GRAD = (
        "zero_grad() is forgotten between steps",
        "backward() adds to .grad, so each step also repeats the gradients of the steps before.",
        "Call zero_grad(), or set .grad to None, after each update or before this backward().",
    )
    ZERO_GRAD_BEFORE_STEP = (
        "zero_grad() comes between backward() and step()",
        "The gradients are cleared before the update has used them, so nothing is learned.",
        "Use the order zero_grad(), backward(), step().",
    )
    NEVER_UPDATED = (
        "a parameter gets gradients but is never updated",
        "No step() or update changes it. A plain tensor, a layer in a plain list or dict, and a "
        "layer made in forward() are not among model.parameters().",
        "Make layers in __init__, keep lists of them in an nn.ModuleList, wrap tensors in "
        "nn.Parameter, give the optimizer all the parameters, and call step(). If it is meant to "
        "stay fixed, set requires_grad=False.",
    )
    NO_GRADIENT = (
        "a parameter never gets a gradient",
        "The loss does not use it, the graph is cut on the way, or backward() is never called.",
        "Use it in the forward pass, with no detach(), .data, no_grad() or new tensor() between it "
        "and the loss; study.why_no_grad(w, loss) can find the cut. If it is meant to stay fixed, "
        "set requires_grad=False.",
    )
    DOUBLE_SOFTMAX = (
        "softmax output is passed to cross entropy",
        "Cross entropy applies softmax itself. Twice over, it flattens the scores and gradients.",
        "Remove the softmax, and pass the raw scores (logits).",
    )
    NOT_LOG_PROBABILITIES = (
        "nll_loss is given something other than log-probabilities",
        "It only picks out and negates the target's entry, so this is not a log-likelihood.",
        "Pass log_softmax(scores, dim=1), taken over the classes, or use cross_entropy on scores.",
    )
    BROADCAST_LOSS = (
        "a loss broadcasts (N, 1) against (N,)",
        "The result is (N, N): every prediction is compared with every target, not with its own.",
        "Give the two one shape, with .squeeze(1) on the first or .unsqueeze(1) on the second.",
    )
    KEPT_GRAPHS = (
        "losses are summed across steps with their graphs attached",
        "The sum keeps every step's graph alive, so memory grows as training goes on.",
        "Add loss.item() or loss.detach() instead.",
    )
    LOST_LEAF = (
        "an update makes a new tensor, and loses the leaf",
        "`w = w - lr * w.grad` gives the name to a new tensor, for which backward() keeps no "
        ".grad, and leaves the weight itself unchanged.",
        "Update in place: `with torch.no_grad(): w -= lr * w.grad`.",
    )


class Findings:
    """What a check found: one entry for each kind of mistake, however often it was made.

    Much that looks wrong is put right later in a run, so a line can be excused for good.
    """

    def __init__(self) -> None:
        self._suspects: dict[tuple[Mistake, Line], tuple[Line, dict[str, None]]] = {}
        self._excused: set[tuple[Mistake, Line]] = set()

    def add(self, mistake: Mistake, line: Line, detail: str = "", show: Line | None = None) -> None:
        """Suspect `line`. The report points at `show` instead, if the fix belongs there."""
        _, details = self._suspects.setdefault((mistake, line), (show or line, {}))
        if detail and len(details) < 6:
            details[detail] = None

    def excuse(self, mistake: Mistake, line: Line) -> None:
        self._excused.add((mistake, line))

    def excuse_all(self, *mistakes: Mistake) -> None:
        self._excused.update(key for key in self._suspects if key[0] in mistakes)

    @property
    def mistakes(self) -> dict[Mistake, dict[Line, list[str]]]:
        found: dict[Mistake, dict[Line, list[str]]] = {}
        for key, (line, details) in self._suspects.items():
            if key not in self._excused:
                found.setdefault(key[0], {}).setdefault(line, []).extend(details)
        return found

    def __len__(self) -> int:
        return len(self.mistakes)

    def __repr__(self) -> str:
        reports = []
        for mistake, places in self.mistakes.items():
            title, why, fix = mistake.value
            first = next(iter(places))
            place = first.place if first.in_notebook else f"{first.file}:{first.number}"
            text = [f"{place}: {title}"]
            for line, details in places.items():
                code = line.code if line is first else f"also {line}"
                text.append(f"    {code}" + (f"  ({', '.join(details)})" if details else ""))
            for paragraph in why, f"Fix: {fix}":
                text.append(textwrap.indent(textwrap.fill(paragraph, 96), "  "))
            reports.append("\n".join(text))
        return "\n".join(reports) or "No mistakes found."
