"""The operations, a family to a file. Each file has its operations, and then their methods.

An operation works on arrays, as in `core/ops.py`. Its method takes torch's arguments, refuses what
torch refuses, and applies it. No formula needs to undo broadcasting: the backward loop does that.
"""
