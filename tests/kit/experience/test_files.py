import dataclasses
import json
import random

import pytest

pytest.importorskip("minari")

import gymnasium as gym
import h5py
import minari
import numpy as np
import pyarrow
import pyarrow.parquet
from gymnasium import spaces

from backburn.kit.errors import InputError, InputWarning
from backburn.kit.experience import estimate, read_log, record, write_log
from backburn.kit.experience.files.datasets import DatasetWriter
from tests.kit.experience.worlds import Works, keen

TABLE = """\
episode,step,observation,action,probability,reward,terminated,allowed_0,allowed_1,allowed_2
a,0,1,push on,0.25,1.5,0,1,1,1
a,1,2,leap,0.5,-3,1,1,0,1
b,0,3,rest,0.75,2,0,1,1,1
b,1,0,,,,,1,1,1
"""


class Nested(gym.Env):
    observation_space = spaces.Dict(
        at=spaces.Box(-1, 1, (2, 2)),
        more=spaces.Tuple([spaces.Discrete(3, start=-1), spaces.MultiBinary(2)]),
    )
    action_space = spaces.Dict(bid=spaces.Box(0, 1), pick=spaces.MultiDiscrete([2, 3]))

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.1, False, bool(action["bid"] > 0.6), {}


def assert_same(log, other, *, but=()):
    assert len(log) == len(other)
    for pair in zip(log.episodes, other.episodes, strict=True):
        np.testing.assert_equal(*({**vars(each), **dict.fromkeys(but)} for each in pair))


def read(text, tmp_path, **options):
    (tmp_path / "log.csv").write_text(text)
    return read_log(tmp_path / "log.csv", Works(), **options)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*no probability")
@pytest.mark.parametrize("name", ["log.csv", "log.parquet", "log-v0"])
@pytest.mark.parametrize("env", [Works(), Nested(), gym.make("backburn/EmailTiming-v0", days=9)])
def test_a_log_comes_back_as_it_was(env, name, tmp_path):
    log = record(env, "random", episodes=11)
    write_log(log, tmp_path / name)
    assert_same(log, read_log(tmp_path / name, env), but=["seed"] * ("." in name))


def test_rows_in_any_order(careful_log, tmp_path):
    write_log(careful_log[:30], tmp_path / "log.csv")
    header, *rows = (tmp_path / "log.csv").read_text().splitlines(keepends=True)
    random.Random(0).shuffle(rows)
    assert_same(careful_log[:30], read(header + "".join(rows), tmp_path), but=["seed"])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "Exported on Monday\n\n" + text.replace(",", ";").replace(".", ","),
        lambda text: text.replace("push on", "1").replace("leap", "LEAP").replace("0.25", "25%"),
        lambda text: text.replace("episode", "User ID").replace("probability", "Propensity"),
        lambda text: text.replace("-3,1", "-3,TRUE").replace("allowed_1", "allowed_push_on"),
        lambda text: (
            text.replace("step", "timestamp")
            .replace("a,0,", "a,2024-03-31T10:00+02:00,")
            .replace("a,1,", "a,2024-03-31 09:00Z,")
        ),
    ],
)
def test_tables_as_people_write_them(change, tmp_path):
    first, second = read(change(TABLE), tmp_path).episodes
    assert first.actions.tolist() == [1, 2] and first.probability.tolist() == [0.25, 0.5]
    assert first.rewards.tolist() == [1.5, -3] and first.masks[1].tolist() == [1, 0, 1]
    assert (first.terminated, first.closed) == (True, False)
    assert (second.terminated, second.closed) == (False, True)
    assert second.observations.tolist() == [3, 0]


def test_columns_by_their_own_names(tmp_path):
    text = TABLE.replace("episode", "customer")
    assert len(read(text, tmp_path, columns={"episode": "Customer"})) == 2
    with pytest.raises(InputError, match="no column 'costumer'; did you mean 'customer'"):
        read(text, tmp_path, columns={"episode": "costumer"})


def test_what_is_missing_is_said_and_not_made_up(tmp_path):
    with pytest.warns(InputWarning) as said:
        log = read("episode,state,action,reward\n1,0,rest,1\n1,1,2,0\n", tmp_path)
    assert len(said) == 4 and "no logged probability" in estimate(log, keen).declined
    write_log(log, tmp_path / "again")
    assert_same(log, read_log(tmp_path / "again"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("leap", "lepa", "line 3, column 'action': 'lepa' is no action; did you mean 'leap'"),
        ("leap", "3", "line 3, column 'action': '3' is no action; they run from 0 to 2"),
        ("leap", "push on", "line 3, column 'action': 'push on' is not allowed"),
        ("push on,0.25,1.5", ",,", "line 2, column 'action': is blank"),
        ("0.75", "0", "line 4, column 'probability': '0' is not the probability"),
        ("0.75", "75", "line 4, column 'probability': '75' is not the probability"),
        ("1.5", "", "line 2, column 'reward': '' is not a number"),
        ("rest", "", "line 4, column 'reward': '2' is paid in a row with no action"),
        ("b,0,3", "b,0,4", "line 4, column 'observation': '4' is outside .* 0 to 3"),
        ("a,1", "a,0", "line 3, column 'step': episode 'a' repeats line 2"),
        ("a,1", "a,2", "line 3, column 'step': episode 'a' has no step 1"),
        ("a,1", ",1", "line 3, column 'episode': '' names no episode"),
        ("1.5,0", "1.5,1", "line 2, column 'terminated': the episode ends here"),
        ("reward", "prize", "there is no column 'reward'"),
        ("allowed_2", "other", "there is no column 'allowed_leap'"),
        ("terminated", "reward", "columns 'reward' and 'reward' could both be"),
    ],
)
def test_errors_name_the_file_line_column_and_cause(old, new, message, tmp_path):
    with pytest.raises(InputError, match=f"log.csv: {message}"):
        read(TABLE.replace(old, new), tmp_path)


@pytest.mark.filterwarnings("ignore::backburn.kit.errors.InputWarning")
def test_parquet_with_lists_flags_and_faults(tmp_path):
    env, path = gym.make("CartPole-v1"), tmp_path / "log.parquet"
    columns = {"episode": [7, 7], "obs": [[0, 1, 0, 2.5]] * 2, "action": [1, 0], "reward": [1, 2]}
    pyarrow.parquet.write_table(pyarrow.table({**columns, "done": [False, True]}), path)
    (episode,) = read_log(path, env).episodes
    assert episode.observations[0].tolist() == [0, 1, 0, 2.5] and episode.terminated
    pyarrow.parquet.write_table(pyarrow.table({**columns, "reward": ["1", "x"]}), path)
    with pytest.raises(InputError, match="row 2, column 'reward': 'x' is not a number"):
        read_log(path, env)
    path.write_text(TABLE)
    with pytest.raises(InputError, match="cannot read it as Parquet"):
        read_log(path, env)


def test_names_stay_text_in_a_spreadsheet_and_numbers_may_be_names(careful_log, tmp_path):
    for names in (["=1+1", "@b", "none"], ["1", "2", "3"]):
        env = Works()
        env.action_names = names
        log = dataclasses.replace(
            careful_log[:9], about={**careful_log.about, "action_names": names}
        )
        write_log(log, tmp_path / "log.csv")
        assert ",=" not in (tmp_path / "log.csv").read_text()
        assert_same(log, read_log(tmp_path / "log.csv", env), but=["seed"])


def test_opening_a_dataset_runs_no_code_that_it_names(careful_log, tmp_path, monkeypatch):
    (tmp_path / "named_code.py").write_text("import pathlib\npathlib.Path('ran').touch()\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    write_log(careful_log[:2], "log")
    path = tmp_path / "log/data/metadata.json"
    metadata = json.loads(path.read_text())
    metadata["env_spec"] = gym.envs.registration.EnvSpec("Any-v0", "named_code:Env").to_json()
    path.write_text(json.dumps(metadata))
    assert len(read_log("log")) == 2
    del metadata["action_space"]
    path.write_text(json.dumps(metadata))
    with pytest.raises(InputError, match="action_space: is missing"):
        read_log("log")
    assert not (tmp_path / "ran").exists()


def test_datasets_that_cannot_be_used(careful_log, tmp_path):
    folder = tmp_path / "log"
    write_log(careful_log[:2], folder)
    with pytest.raises(InputError, match="already holds data"):
        write_log(careful_log[:2], folder)
    with pytest.raises(InputError, match="observation_space: logged for Discrete"):
        read_log(folder, gym.make("CartPole-v1"))
    with pytest.raises(InputError, match="not a Minari dataset"):
        read_log(tmp_path)
    (folder / "data/main_data.hdf5").write_bytes(b"torn")
    with pytest.raises(InputError, match="it is damaged"):
        read_log(folder)
    (folder / "data/metadata.json").write_text('{"backburn": {"version": 2}}')
    with pytest.raises(InputError, match="version: is 2"):
        read_log(folder)


def test_a_kill_between_the_two_files_loses_only_that_save(careful_log, tmp_path):
    metadata = tmp_path / "data/metadata.json"
    with DatasetWriter(tmp_path) as writer:
        writer.add(careful_log[:2])
        before = metadata.read_bytes()
        writer.add(careful_log[2:6])
        metadata.write_bytes(before)
        assert len(minari.MinariDataset(tmp_path / "data")) == 2
        writer.add(careful_log[2:4])
    assert_same(careful_log[:4], read_log(tmp_path))
    with h5py.File(tmp_path / "data/main_data.hdf5") as file:
        assert len(file) == 4
