"""Mistakes in going between training and evaluation."""

import zlib
from collections import deque
from typing import Any

import numpy as np

from ...compat.caller import Line, user_frames, user_line
from ...core.graph import mode
from ..describe import storage
from .losses import is_output
from .run import Run, Weight, on


@on("dropped_out")
def _note_mode(run: Run, x: Any, result: Any, has_modes: Any, training: bool, *_: Any) -> None:
    """Mark a result of training mode with its use: the calls that led to the model."""
    if has_modes and not training and result._node:
        run.facts["pass in eval mode"] = run.passes + 1
    calls = (frame for frame in user_frames() if frame.f_code.co_name != "forward")
    use = mode.recording, *(Line(frame.f_code.co_filename, frame.f_lineno) for frame in calls)
    if has_modes and training and (left_in_training, use) not in run.excused:
        run.notes[left_in_training][storage(result)] = {use}
        # To sample with dropout on purpose, a program gives it the same input again and again.
        inputs = run.facts.setdefault(use, deque(maxlen=1000))
        inputs.append((run.updates, zlib.crc32(x._array.tobytes())))
        if inputs.count(inputs[-1]) > 2:
            run.excuse(left_in_training, use)


@on("batch_normed")
def _note_batch_norm(run: Run, x: Any, result: Any, running_mean: Any, *others: Any) -> None:
    _note_mode(run, x, result, running_mean is not None, training=others[3])


@on("computed")
def left_in_training(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """dropout or batch norm is left training during evaluation

    Dropout makes the score random and worse. Batch norm uses this batch's statistics, and learns
    them into its averages.

    Fix: Call model.eval() before this, and model.train() after. no_grad() does not do that. Give
    F.dropout `training=self.training`.
    """
    notes = run.notes[left_in_training]
    marked = list(filter(None, (notes.get(storage(x)) for x in inputs)))
    # A mean over the batch or over samples is no longer a prediction of one run of the model.
    if marked and (result._node or kind != "mean" or result.shape[:1] == inputs[0].shape[:1]):
        notes[storage(result)] = notes[result._node or result] = uses = set().union(*marked)
        compares = kind == "sub" or (kind == "compare" and options[0] in (np.equal, np.not_equal))
        data = [x for x in inputs if not notes.get(storage(x)) and not is_output(run, x)]
        with_targets = compares and data and inputs[0].shape == inputs[1].shape != ()
        is_scored = with_targets or kind.endswith(("loss", "entropy", "logits"))
        for use in uses if is_scored and (run.updates or "loaded" in run.facts) else ():
            run.suspect(left_in_training, use[1], key=use)


@on("copied_out")
def _follow_positions(run: Run, source: Any, result: Any, *_: Any) -> None:
    """argmax() is no operation, so its result is marked here."""
    if hasattr(source, "_array") and hasattr(result, "_array"):
        notes = run.notes[left_in_training]
        notes[storage(result)] = notes.get(storage(source))


@on("started")
def _excuse_training(run: Run, roots: Any) -> None:
    for uses in filter(None, map(run.notes[left_in_training].get, roots)):
        run.excused |= {(left_in_training, use) for use in uses}


@on("switched")
def _note_switch(run: Run, module: Any, *_: Any) -> None:
    run.notes[left_in_eval][module] = user_line(), run.passes


@on("stepping")
def left_in_eval(run: Run, optimizer: Any, weights: list[Weight]) -> None:
    """dropout or batch norm is left off during training

    After this eval(), the model trains with no dropout, and batch norm's averages stand still.

    Fix: Call model.train() before each round of training.
    """
    # Only if it is all that trains: a part may be frozen on purpose.
    trained = {id(weight.node.tensor) for weight in weights if weight.unused}
    if trained and run.facts.get("pass in eval mode") == run.passes:
        for module, (line, passes) in run.notes[left_in_eval].items():
            is_off = not module.training and passes < run.passes
            if is_off and trained <= set(map(id, module.parameters())):
                run.suspect(left_in_eval, line)


@on("gave_state")
def _note_state(run: Run, module: Any, state: Any, *_: Any) -> None:
    for value in state.values():
        if hasattr(value, "_array"):
            run.notes[uncopied_state][value] = user_line(), run.updates


@on("loading_state")
def uncopied_state(run: Run, module: Any, _: None, state: Any, *others: Any) -> None:
    """a state_dict() is kept without a copy, and restored after more training

    Its tensors share the model's memory, so they hold the latest weights and not the kept ones.

    Fix: Keep copy.deepcopy(model.state_dict()), or save it to a file at once.
    """
    run.facts["loaded"] = True  # so a model may be trained, though no update was seen
    for value in state.values() if isinstance(state, dict) else ():
        line, kept_at = run.notes[uncopied_state].get(value, (None, 0))
        if line and run.notes["changed"].get(storage(value), 0) > kept_at:
            run.suspect(uncopied_state, line)
