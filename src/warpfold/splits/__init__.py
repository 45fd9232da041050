"""Split plans, and fitting that keeps groups and copies on one side of every split."""

from warpfold.splits.plans import (
    Plan,
    Split,
    from_pairs,
    growing_order,
    inner_splits,
    is_plan,
    parse_plan,
)
from warpfold.splits.routing import fit_with_groups, tuning_parts
from warpfold.splits.sklearn import grouped_splits, seeded, takes_groups
from warpfold.splits.units import linked, units_of

__all__ = [
    "Plan",
    "Split",
    "fit_with_groups",
    "from_pairs",
    "grouped_splits",
    "growing_order",
    "inner_splits",
    "is_plan",
    "linked",
    "parse_plan",
    "seeded",
    "takes_groups",
    "tuning_parts",
    "units_of",
]
