"""One module per model family: how its shuffled rows are predicted without calling the model.

Each has `serves(model)` and `strategy_for(workload)`, and `choice` lists them. A model that
none of them serves still gets the right importances, only later.
"""
