"""A fast scout, and a slow catcher that has a long reach and is nearly blind (after Tan, 1993).

The two share what they see, and meet an evader from a pool. How far must the scout see?
"""

from pursuit.batch import sweep

team = {
    "preset": "tuned",
    "n_pursuers": 2,
    "pursuer.2.speed": 0.7,
    "pursuer.2.sight_range": 1,
    "pursuer.2.capture_range": 1,
    "evader": "2*flee|dodge|hide",
    "evader.speed": 0.8,
}

if __name__ == "__main__":
    sights = {"pursuer.1.sight_range": [0, 2, 4, "unlimited"]}
    runs = sweep(sights, seeds=3, episodes=3000, out="scout_and_catcher", **team)
    for sight, steps in runs.groupby("pursuer.1.sight_range")["frozen_steps"].mean().items():
        print(f"The scout sees {sight:>3g} cells far: {steps:.1f} steps")
