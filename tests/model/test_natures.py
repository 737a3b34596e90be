"""Whatever works something out from the rules refuses a rule that it does not know."""

import pytest

from pursuit.agents import InputError, PerfectEvader, PursuerAgent
from pursuit.agents.natures import Nature
from pursuit.batch import load_run, save_run
from pursuit.model import PursuitModel, Settings
from pursuit.model.settings.declaration import DECLARED, SETTINGS

GAME = {"map": "....\n....", "pursuer": "chase", "engine": "mesa", "seed": 0}


def test_every_setting_has_a_nature():
    assert DECLARED.keys() == SETTINGS.keys()


def test_a_rule_is_known_by_its_name_or_by_its_nature():
    settings = Settings.create(swap_captures=True, alpha=0.1)
    assert settings.rule_besides([Nature.BOARD, Nature.MOVING, "surround"]) == "swap_captures"
    assert settings.rule_besides([Nature.BOARD, Nature.CATCHING]) is None
    assert settings.rule_besides([Nature.BOARD, "swap_captures"]) is None


def test_an_agents_own_setting_counts_as_a_rule():
    model = PursuitModel(**GAME, **{"pursuer.speed": 0.5})
    assert model.settings.rule_besides([Nature.BOARD], model.evaders[0].own) is None
    assert model.settings.rule_besides([Nature.BOARD], model.pursuers[0].own) == "speed"


class Exit(PursuitModel):
    def is_terminal(self):
        return super().is_terminal() or self.evaders[0].pos == (0, 0)


class Unblocked(PursuitModel):
    def block(self):
        pass


class Clumsy(PursuerAgent):
    def catches(self, evader):
        return False


class NoCaptures(PursuitModel):
    pursuer_class = Clumsy


class Bonus(PursuitModel):
    def reward(self):
        return super().reward() + 1


@pytest.mark.parametrize(
    ("game", "method"), [(Exit, "is_terminal"), (Unblocked, "block"), (NoCaptures, "catches")]
)
def test_perfect_is_refused_under_other_moves_captures_or_endings(game, method):
    with pytest.raises(InputError, match=f"perfect: .* overrides `{method}`.*any_rules"):
        game(**GAME, evader="perfect")
    model = game(**GAME)
    with pytest.raises(InputError, match=method):
        model.evaders[0].strategy = "perfect"


def test_perfect_plays_under_another_reward_and_wherever_it_is_told_to():
    class Bold(PerfectEvader):
        any_rules = True

    for model in Bonus(**GAME, evader="perfect"), Exit(**GAME, evader=Bold):
        model.train(2)
        assert model.episodes_done == 2


def test_a_stored_run_of_perfect_under_other_rules_still_opens():
    (evader := PerfectEvader()).any_rules = True
    (model := Exit(**GAME, evader=evader)).train(2)
    del evader.any_rules  # as a release before this rule saved it
    save_run(model, "run")
    assert load_run("run", game=Exit).episodes_done == 2
