"""Scores perturbed rows with a tree ensemble, traversing only the paths that can change.

A decision path is unchanged until it reaches a split on a perturbed column, and most paths never do.
From there, a row's variants share one traversal until a split separates them.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xgboost
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

# The variants that share a traversal are a 32-bit mask.
MAX_VARIANT_COUNT = 32
_PATH_BATCH_SIZE = 50_000


@dataclass(frozen=True)
class TreeArrays:
    """All trees' nodes, concatenated. A value <= `threshold` goes left. A leaf's `left` is -1."""

    roots: np.ndarray
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_goes_left: np.ndarray
    value: np.ndarray

    @classmethod
    def concatenate(cls, trees: list[tuple[Any, ...]]) -> TreeArrays:
        """Each of `trees` is a tuple of left, right, feature, threshold, missing_goes_left and value."""
        sizes = [len(tree[0]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, feature, threshold, missing, value = map(np.concatenate, zip(*trees, strict=True))
        offset, is_leaf = np.repeat(roots, sizes), left < 0
        # Rows are float32, so rounding a threshold down to float32 preserves every comparison.
        rounded = threshold.astype(np.float32)
        return cls(
            roots,
            np.where(is_leaf, -1, left + offset),
            right + offset,
            np.where(is_leaf, -1, feature),
            np.where(rounded > threshold, np.nextafter(rounded, -np.inf), rounded),
            missing.astype(bool),
            value.astype(float),
        )

    @cached_property
    def _levels(self) -> list[np.ndarray]:
        """The splits at each depth."""
        levels, nodes = [], self.roots
        while len(nodes := nodes[self.left[nodes] >= 0]):
            levels.append(nodes)
            nodes = np.sort(np.concatenate([self.left[nodes], self.right[nodes]]))
        return levels

    def find_first_splits(self, is_perturbed: np.ndarray) -> np.ndarray:
        """For each node, find the first perturbed split on its path from the root, or -1."""
        first = np.where(is_perturbed, np.arange(len(is_perturbed), dtype=np.int32), np.int32(-1))
        for splits in self._levels:
            reached = splits[first[splits] >= 0]
            first[self.left[reached]] = first[self.right[reached]] = first[reached]
        return first

    def is_left(self, nodes: np.ndarray, values: np.ndarray) -> np.ndarray:
        return (values <= self.threshold[nodes]) | (np.isnan(values) & self.missing_goes_left[nodes])


class TreeRescorer:
    """Caches the leaf that each row reaches in each tree."""

    def __init__(
        self,
        trees: TreeArrays,
        rows: np.ndarray,
        leaves: np.ndarray,
        link: Callable[..., Any],
        total: np.ndarray,
    ) -> None:
        """`leaves` has shape (rows, trees). `link` maps `total`, their values' sum, to a probability."""
        self.trees, self.link, self.total = trees, link, total
        self.rows = np.ascontiguousarray(rows, dtype=np.float32)
        self.leaves = np.ascontiguousarray((leaves + trees.roots).T, dtype=np.int32)

    def predict(self, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Predict (variants, rows), with `values` of shape (variants, rows, columns) in `columns`."""
        trees, values = self.trees, values.astype(np.float32, copy=False)
        # The extra last element is indexed by the leaves' feature of -1.
        slot_of_column = np.full(self.rows.shape[1] + 1, -1)
        slot_of_column[columns] = np.arange(len(columns))
        slot = slot_of_column[trees.feature]
        leaves = self.leaves.take(rows, axis=1).ravel()
        start = trees.find_first_splits(slot >= 0).take(leaves)
        affected = np.flatnonzero(start >= 0)
        total = np.tile(self.total[rows], (len(values), 1))
        for offset in range(0, len(affected), _PATH_BATCH_SIZE):
            paths = affected[offset : offset + _PATH_BATCH_SIZE]
            row_index = paths % len(rows)
            total -= np.bincount(row_index, trees.value[leaves[paths]], len(rows))
            results = self._traverse(start[paths].astype(np.intp), row_index, rows, slot, values)
            row_index, variants, value = map(np.concatenate, zip(*results, strict=True))
            for variant, sums in enumerate(total):
                sums += np.bincount(row_index, value * ((variants >> variant) & 1), len(rows))
        return self.link(total)

    def _traverse(
        self, node: np.ndarray, row_index: np.ndarray, rows: np.ndarray, slot: np.ndarray, values: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Descend from each `node`, and yield the row indices, variant masks and values of the leaves."""
        trees, cells, row_start = self.trees, self.rows.ravel(), rows * self.rows.shape[1]
        bits = np.uint32(1) << np.arange(len(values), dtype=np.uint32)[:, np.newaxis]
        variants = np.full(len(node), bits.sum(), dtype=np.uint32)
        perturbed = values.reshape(len(values), -1)
        while len(node):
            goes_left = trees.is_left(node, cells[row_start[row_index] + trees.feature[node]])
            branching = np.flatnonzero(slot[node] >= 0)
            branch_nodes = node[branching]
            each_goes_left = trees.is_left(
                branch_nodes,
                perturbed.take(row_index[branching] * values.shape[2] + slot[branch_nodes], axis=1),
            )
            left_mask = variants[branching] & np.bitwise_or.reduce(each_goes_left * bits, axis=0)
            right_mask = variants[branching] ^ left_mask
            # A path goes left if any of its variants does. The other variants start a new path.
            goes_left[branching] = left_mask > 0
            variants[branching] = np.where(left_mask > 0, left_mask, right_mask)
            diverging = np.flatnonzero((left_mask > 0) & (right_mask > 0))
            node = np.concatenate(
                [
                    np.where(goes_left, trees.left[node], trees.right[node]),
                    trees.right[branch_nodes[diverging]],
                ]
            )
            row_index = np.concatenate([row_index, row_index[branching[diverging]]])
            variants = np.concatenate([variants, right_mask[diverging]])

            is_leaf = trees.left[node] < 0
            finished, active = np.flatnonzero(is_leaf), np.flatnonzero(~is_leaf)
            yield row_index[finished], variants[finished], trees.value[node[finished]]
            node, row_index, variants = node[active], row_index[active], variants[active]


def create_tree_rescorer(model: Any, rows: np.ndarray) -> TreeRescorer | None:
    """Return None unless `model` is a plain random forest or XGBoost classifier."""
    predict = getattr(type(model), "predict_proba", None)
    if predict is RandomForestClassifier.predict_proba and isinstance(model, RandomForestClassifier):
        trees, leaves = _read_forest(model), model.apply(rows)
        return TreeRescorer(trees, rows, leaves, np.asarray, trees.value[leaves + trees.roots].sum(axis=1))
    if predict is xgboost.XGBClassifier.predict_proba and _is_plain_boosting(model):
        booster = model.get_booster()
        leaves = booster.predict(xgboost.DMatrix(rows), pred_leaf=True).reshape(len(rows), -1).astype(int)
        margin = booster.inplace_predict(rows, predict_type="margin").astype(float)
        return TreeRescorer(_read_booster(booster), rows, leaves, expit, margin)
    return None


def _is_plain_boosting(model: xgboost.XGBClassifier) -> bool:
    return (
        model.objective == "binary:logistic"
        and model.booster in (None, "gbtree")
        and bool(np.isnan(model.missing))
        and not hasattr(model, "best_iteration")
    )


def _read_forest(forest: RandomForestClassifier) -> TreeArrays:
    trees = []
    for tree in (estimator.tree_ for estimator in forest.estimators_):
        structure = (tree.children_left, tree.children_right, tree.feature)
        value = tree.value[:, 0, 1] / len(forest.estimators_)
        trees.append((*structure, tree.threshold, tree.missing_go_to_left, value))
    return TreeArrays.concatenate(trees)


def _read_booster(booster: xgboost.Booster) -> TreeArrays:
    trees = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        # One array holds both a split's bound, which XGBoost excludes, and a leaf's value.
        conditions = np.array(tree["split_conditions"], dtype=np.float32)
        structure = (tree[name] for name in ("left_children", "right_children", "split_indices"))
        trees.append((*structure, np.nextafter(conditions, -np.inf), tree["default_left"], conditions))
    return TreeArrays.concatenate(trees)
