"""Running a script on torch and on tinygrad_w2v, side by side, to find where they first differ.

Each run is a process (`side.py`) whose backward passes and optimizer steps are recorded
(`recorder.py`). torch's run sends what it sees down a pipe, and ours checks its own numbers against
that (`judge.py`). Nothing is stored, so a long run takes no more memory or disk than a short one.
"""
