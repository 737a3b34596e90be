"""One pursuer never catches `dodge`. Two learn to corner it."""

from pursuit.model import PursuitModel, evaluate

for pursuers in (1, 2):
    model = PursuitModel(preset="research", evader="dodge", n_pursuers=pursuers, seed=0)
    model.train(200_000)
    result = evaluate(model)
    print(f"{pursuers}: caught {result['capture_rate']:.1%}, in {result['mean_steps']:.0f} steps")
