"""What a search asks of any score: a family's cost, and how one parent would change it."""

from typing import TypeAlias

from graphoid.core._runtime.kernels import by_type
from graphoid.stats.scores.custom import Custom
from graphoid.stats.scores.linear import linear_additions, linear_cost, linear_removals
from graphoid.stats.scores.mixed import mixed_additions, mixed_cost, mixed_removals
from graphoid.stats.sufficient.summary import Mixed, Moments

Summary: TypeAlias = Moments | Mixed | Custom


# (summary, workspace, child, parents) -> cost
family_cost = by_type({Moments: linear_cost, Mixed: mixed_cost}, Custom.cost)
# (summary, workspace, child, family, k, others, out): family[:k] are the parents, and one more fits
addition_costs = by_type({Moments: linear_additions, Mixed: mixed_additions}, Custom.additions)
# (summary, workspace, child, parents, out)
removal_costs = by_type({Moments: linear_removals, Mixed: mixed_removals}, Custom.removals)
