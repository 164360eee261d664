"""scikit-learn's `permutation_importance`."""

from sklearn.inspection import permutation_importance

__all__ = ["permutation_importance"]
