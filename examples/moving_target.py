"""Moving-target search, with a pursuer of twice the evader's speed (Ishida and Korf, 1991).

The field measures an evader by how long it lasts against a pursuer that sees everything. Here each
is set beside the exact optimum, as Moldenhauer and Sturtevant (2009) do. Unlike in their papers,
the map is a generated one, and time is counted in the pursuer's moves.
"""

from pursuit.model import PursuitModel, evaluate, solve

rules = {"map": "rooms:32x32:7", "turns": True, "stay": True, "step_limit": 250}
rules |= {"steady": True, "evader_speed": 0.5}
rules |= {"pursuer.omniscient": True, "evader.omniscient": True}

value = solve(**rules, evader="perfect").floor_steps
print(f"The best possible evader lasts {value:.1f} steps.")
for evader in ("flee", "dodge", "trailmax", "perfect"):
    steps = evaluate(PursuitModel(**rules, pursuer="perfect", evader=evader))["mean_steps"]
    print(f"{evader:>8}: {steps / value:.0%} of that")
