"""The limits at which checks fire and defaults change. docs/method.md explains each."""

CLUSTER_DISTANCE = 0.2
HIGH_VIF = 10
IMBALANCE_RATIO = 5
SMALL_TEST_ROWS = 30
SMALL_CLASS_ROWS = 5
OVERFIT_SCORE = 0.9
# A perfect separation is reported only when luck would give it less often than this.
SEPARATION_LUCK = 0.001
# Shares of the target's variation that one feature, or its being blank, accounts for.
NEARLY_THE_TARGET = 0.9
TELLING_BLANKS = 0.1
# The report calls a model modest below this share of the way from chance to a perfect score.
MODEST_SKILL = 0.25

ALPHA = 0.05
USUAL_TEST_SIZE = (0.05, 0.5)
FOLDS = 5
FEWEST_FOLDS = 3
# (most rows, repetitions of cross-validation); larger tables get none.
CV_REPEATS_BY_ROWS = ((2_000, 3), (20_000, 1))
TRAIN_SCORE_ROWS = 2_000
