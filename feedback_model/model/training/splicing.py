"""Join sets of trees, through XGBoost's JSON format."""

import json
from collections.abc import Sequence
from typing import Any

import xgboost

Tree = dict[str, Any]


def trees_of(booster: xgboost.Booster) -> list[Tree]:
    return list(json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"])


def with_trees(booster: xgboost.Booster, trees: Sequence[Tree]) -> xgboost.Booster:
    """A copy of the booster that has these trees in place of its own."""
    stored = json.loads(booster.save_raw("json"))
    model = stored["learner"]["gradient_booster"]["model"]
    model["trees"] = [{**tree, "id": number} for number, tree in enumerate(trees)]
    model["tree_info"], model["iteration_indptr"] = [0] * len(trees), list(range(len(trees) + 1))
    model["gbtree_model_param"]["num_trees"] = str(len(trees))
    return xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(stored).encode()))


def mean_of(boosters: Sequence[xgboost.Booster]) -> xgboost.Booster:
    """One booster that gives the mean of several, which read the same cues and start from the same value."""

    def shrunk(tree: Tree) -> Tree:
        # A leaf keeps its value in the place of a condition.
        nodes = zip(tree["split_conditions"], tree["left_children"], strict=True)
        return {**tree, "split_conditions": [value / len(boosters) if child < 0 else value for value, child in nodes]}

    return with_trees(boosters[0], [shrunk(tree) for booster in boosters for tree in trees_of(booster)])
