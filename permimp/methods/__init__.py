"""What is measured on the fitted models.

Each method measures one `Fit` at a time, and then combines the hold-out split with the folds.
`permutation` comes first and gives the base sheets. Every other is a `Method` in a module of this
package, with its words in `messages/*/<name>.toml` and `templates/report/*/methods/<name>.j2`.
"""

from permimp.methods.method import Method, Study
from permimp.registry import declared_in

__all__ = ["METHODS", "Method", "Study"]

METHODS = declared_in(__name__, Method)
