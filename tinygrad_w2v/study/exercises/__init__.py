"""Building the core yourself.

`course.toml` has the exercises, `holes.py` cuts them out of the installed `core/`, `cases.py` has
what each answer is tried on, `running.py` runs the learner's code, and `grading.py` reports.
"""
