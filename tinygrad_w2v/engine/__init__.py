"""The graph and the backward pass. The engine knows arrays, not tensors.

Read `graph.py`, then `backward.py`, then `gradients.py`.
"""
