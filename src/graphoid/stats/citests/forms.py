"""The forms that a dependence can take in a sample."""

from typing import Literal, TypeAlias

Form: TypeAlias = Literal["linear", "curved", "interaction", "categorical"]
