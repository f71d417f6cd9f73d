"""Each operation's forward beside its derivative, on plain arrays.

In the formulas, dX is the gradient of the loss with respect to X, ⊙ multiplies element by
element, and Σ sums. The engine undoes broadcasting, so no derivative here has to.
"""
