"""The learner that `linear_sarsa` was in runs of format 2, which resume with its equation."""

from dataclasses import dataclass

from ...agents.learners.linear import LinearSarsa
from ...agents.learners.portable import PortableSarsa
from ...agents.support.overrides import built_in


@built_in
@dataclass
class ShrinkingSarsa(PortableSarsa):
    """Plain linear SARSA on the features of `PortableSarsa`, with one set of weights."""

    shrink: float = 0.1
    compiled = True

    table_shape = LinearSarsa.table_shape
    action_values = LinearSarsa.action_values
    update = LinearSarsa.update
