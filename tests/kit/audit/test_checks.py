"""Each check finds a specimen's fault and spares its twin. The benchmark runs all specimens."""

import numpy as np
import pytest

from backburn.kit.audit.catalogue import CHECKS
from benchmarks.audit import list_checks
from benchmarks.audit.held_out import Depot
from tests.kit.audit.inline import claims_and_skips
from tests.kit.audit.zoo import SPECIMENS
from tests.kit.audit.zoo.bases import Grid, Guess, Reach, Walk

pytestmark = pytest.mark.slow

BY_NAME = {specimen.name: specimen for specimen in SPECIMENS}
# Those that need a process of their own are in test_audit.py.
CHOSEN = """
    FourValues NoInfoAtTheEnd RareSeed ResetInMidEpisode ClosedTwice EmptyCommand OneTooMany
    GrowingMap LogOfZero Cornered FlatMask UnloggedPenalty FrameGrows DrawsOffTheFrame Sparkles
    ClampsToDraw VectorPaysLess VectorSharesOneSeed Reseeds PrizeStaysTaken ClassLevelPosition
    LivePathInInfo ZeroesAtTheWall HoldsALambda CopyForgetsItsGenerator KeepsEveryStep
    DeadlineUnseen NoLimit AlwaysTheCorner DefaultSeed OnlyCounters Millimetres RawHeading
    WeatherCode BlankCamera MissingBranch UnhandledDirection UnusedThruster Lopsided CueShownOnce
    UnseenFatigue PaysForTheContext WrongSign LongCorridor HugePrize Drowned AliveBonus CheapLava
    GiveUpButton CheckpointRespawns AlwaysRight BlindToTheGoal FarmsProgress PacesBesideTheGoal
    LeftOverLock OneSeedIn300 MovesInADict NormOfTheBatch EndsTheWholeBatch UnseenGoal
    GoalOnTheStart NothingToCollect GoalMovesFirst PrizeForgotten GaugeOfTheSurvivor
"""


def test_every_check_has_several_specimens():
    checks = [specimen.check for specimen in SPECIMENS]
    assert {name for name in checks if checks.count(name) > 1} == set(CHECKS)


def test_the_docs_list_the_checks_as_they_are():
    assert list_checks.PATH.read_text(encoding="utf-8") == list_checks.checks_page()


@pytest.mark.parametrize("name", CHOSEN.split())
def test_the_fault_is_found_and_the_twin_is_spared(name):
    specimen = BY_NAME[name]
    others = CHECKS.keys() - {specimen.check}
    for faulty in (True, False):
        make_env, policies = specimen.maker(faulty), specimen.policies(faulty)
        claims, _ = claims_and_skips(make_env, specimen.steps, others, **policies)
        assert [claim.check for claim in claims][:1] == [specimen.check] * faulty
        for claim in claims:
            compile(claim.proofs[0].replay, "replay", "exec")


@pytest.mark.parametrize("make_env", [Walk, Reach, Grid, Guess])
def test_a_sound_environment_has_no_finding(make_env):
    claims, skips = claims_and_skips(make_env, 8000)
    assert [claim.proofs[0].message for claim in claims] == []
    assert not [reason for reason in skips.values() if "itself failed" in str(reason)]
    assert skips["reset-leak"] is skips["hidden-state"] is skips["dead-action"] is None


def test_a_crash_after_47000_steps_is_shrunk_to_one_line():
    claims, _ = claims_and_skips(BY_NAME["WearsOut"].maker(True), 60_000, CHECKS.keys() - {"crash"})
    assert "step 47,000" in claims[0].proofs[0].message
    assert "EPISODES = [(0, [0] * 40)] * 1175\n" in claims[0].proofs[0].replay


def test_no_crash_is_blamed_on_an_action_that_a_broken_mask_may_have_forbidden():
    claims, _ = claims_and_skips(BY_NAME["ShortMask"].maker(True), 3000)
    assert [claim.check for claim in claims if claim.severity == "error"] == ["mask-wrong"]


def test_an_overshoot_the_size_of_rounding_is_a_warning():
    class Overshoots(Walk):
        def observe(self):
            return super().observe() * np.nextafter(np.float32(1), np.float32(2))

    claims, _ = claims_and_skips(Overshoots, 2000, CHECKS.keys() - {"out-of-space"})
    assert [claim.severity for claim in claims] == ["warning"]
    assert "size of rounding" in claims[0].proofs[0].message


def test_a_close_that_raises_is_not_blamed_on_a_second_instance():
    class NoViewer(Walk):
        def close(self):
            raise AttributeError("viewer")

    claims, skips = claims_and_skips(NoViewer, 40_000, CHECKS.keys() - {"crash", "shared-state"})
    assert [claim.check for claim in claims] == ["crash"]
    assert skips["shared-state"] is None


@pytest.mark.parametrize("cell", [(5, 1), (2, 5), (6, 3)])
def test_a_leak_is_found_in_a_place_that_few_episodes_pass(cell):
    class Prize(Depot):
        taken = False

        def step(self, action):
            observation, reward, *rest = super().step(action)
            if tuple(self.at) == cell and not self.taken:
                self.taken, reward = True, 0.5
            return observation, reward, *rest

    claims, _ = claims_and_skips(Prize, 60_000, CHECKS.keys() - {"reset-leak"})
    assert [claim.check for claim in claims] == ["reset-leak"]


def test_a_render_mode_of_its_own_may_return_nothing():
    class Logs(Walk):
        metadata = {"render_modes": ["logs"]}  # noqa: RUF012

        def render(self):
            return None

    claims, skips = claims_and_skips(Logs, 2000, CHECKS.keys() - {"render"})
    assert claims == [] and skips["render"] is None


def test_one_exception_is_one_finding():
    class NoPalette(Walk):
        metadata = {"render_modes": ["rgb_array", "ansi"]}  # noqa: RUF012

        def render(self):
            raise NameError("palette")

    claims, _ = claims_and_skips(NoPalette, 2000)
    assert [claim.check for claim in claims if claim.severity == "error"] == ["render"]


def test_unpaid_success_is_not_called_sparse():
    claims, _ = claims_and_skips(BY_NAME["GoalMovesFirst"].maker(True), 20_000)
    assert {claim.check for claim in claims} & {"success-unpaid", "reward-sparse"} == {
        "success-unpaid"
    }


def test_a_good_policy_clears_quitting_as_the_finding_says():
    class Far(Walk):
        """Only a straight run at the goal earns more than stepping off at once."""

        def start(self):
            self.x, self.goal, self.fell = 0, 10, False
            self.way = self.np_random.integers(1, 3, 11)

        def act(self, action):
            self.fell = action == 0
            self.x = self.x + 1 if action == self.way[self.x] else 0
            return -0.1 + 5 * self.won()

        def lost(self):
            return self.fell

        def values(self):
            return [self.x / 10, self.way[self.x] - 1]

    others = CHECKS.keys() - {"quitting-pays"}
    (claim,), _ = claims_and_skips(Far, 2000, others)
    assert "A discount may clear" in claim.proofs[0].message and "--good" in claim.proofs[0].message
    assert claims_and_skips(Far, 2000, others, good=lambda seen: 1 + int(seen[1]))[0] == []
