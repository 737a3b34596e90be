"""The game for learners from outside, in Gymnasium's and PettingZoo's forms, and a way back in.

It needs the extra `pettingzoo`. Importing it registers `SarsaPursuit-v0` with Gymnasium.
"""

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ImportError as error:
    raise ImportError('The environments need an extra: pip install ".[pettingzoo]"') from error

from .aec import env
from .parallel import PursuitParallelEnv, parallel_env
from .policy import Policy
from .single import PursuerEnv
from .vector import PursuerVectorEnv, PursuitVectorEnv, vector_env

__all__ = [
    "Policy",
    "PursuerEnv",
    "PursuerVectorEnv",
    "PursuitParallelEnv",
    "PursuitVectorEnv",
    "env",
    "parallel_env",
    "vector_env",
]

gymnasium.register(
    "SarsaPursuit-v0",
    entry_point=f"{__name__}:PursuerEnv",
    vector_entry_point=f"{__name__}:PursuerVectorEnv",
)
