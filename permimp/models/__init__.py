"""The model families: how each is built, fitted and described.

Each is a `ModelFamily` in a module of this package, with its words in `messages/*/models.toml`.

>>> list(FAMILIES)[:2]
['random_forest', 'gboost']
"""

from permimp.models.family import ModelFamily
from permimp.registry import declared_in

__all__ = ["FAMILIES", "ModelFamily"]

FAMILIES = declared_in(__name__, ModelFamily)
