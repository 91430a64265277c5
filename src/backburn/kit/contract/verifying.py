"""Checking an environment against its lock."""

import os
from pathlib import Path

from backburn.kit.contract.drift.attribution import Attribution
from backburn.kit.contract.drift.report import BEHAVIOUR, Change, Report
from backburn.kit.contract.drift.setups import (
    code_changed,
    compare,
    edited_asset,
    is_reformatted,
    paired_assets,
)
from backburn.kit.contract.lockfile import DEFAULT_PATH, Lock, Setup, Survey, read_lock, write_lock
from backburn.kit.contract.locking import draw_up
from backburn.kit.contract.replay import requests
from backburn.kit.contract.replay.target import portable_name
from backburn.kit.core.children import scratch_folder
from backburn.kit.core.identity.assets import describe_asset
from backburn.kit.errors import InputError, printable


def verify(
    path: str | os.PathLike[str] = DEFAULT_PATH,
    *,
    strict: bool = False,
    update: bool = False,
    env: str | None = None,
) -> Report:
    """Replay the lock at `path`, and report what has drifted.

    `strict` counts the notes as drift. `update` accepts the changes, and rewrites the lock.
    `env` is the environment's new name, if it has been renamed or moved.
    """
    file = Path(path)
    lock, home = read_lock(file), file.resolve().parent
    if env is not None:
        lock.target.env = portable_name(env, home)
    steps = sum(episode.length for episode in lock.episodes)
    report = Report(str(file), lock.target.env, len(lock.episodes), steps, new_name=env)
    answer = requests.replay(lock, home)
    if answer.survey is None:
        report.drift = _causes_of_failure(lock, home, answer)
        if update or not report.drift:
            hint = " (--env gives a new name)" * (answer.not_found and not env)
            raise InputError(f"{file}: {printable(answer.error)}{hint}")
        return report

    changes = compare(lock.setup, answer.survey.setup, renamed=env is not None)
    with_old_assets = None
    if changes.touch("assets") and code_changed(changes):
        with_old_assets = _replay_with_old_assets(lock, home, answer.survey, answer.asset_paths)
    attribution = Attribution(lock, answer.survey, changes, with_old_assets)
    report.drift, report.notes = attribution.drift, attribution.notes

    if update and (report.drift or report.notes or env):
        if report.drift:
            renewed = draw_up(lock.target, home, lock.search, lock.tolerance)
        else:  # the golden episodes hold, and stay out of the diff
            renewed = lock.model_copy(update={"setup": answer.survey.setup})
        write_lock(file, renewed)
        report.updated = True
        behaves_anew = attribution.seen.first or {*report.areas} & {"spaces", *BEHAVIOUR}
        if behaves_anew and _version(lock.setup) == _version(renewed.setup):
            report.warnings.append(
                f"behaviour changed under the same version ({_version(lock.setup)}), so old and "
                "new results will look comparable and are not; raise the version"
            )
    if strict:
        report.drift, report.notes = report.drift + report.notes, []
    return report


def _version(setup: Setup) -> str:
    parts = {"id": setup.id, "revision": setup.revision, "reward version": setup.reward.version}
    stated = [f"{name} {value}" for name, value in parts.items() if value is not None]
    return ", ".join(stated) or "it declares none"


def _replay_with_old_assets(
    lock: Lock, home: Path, survey: Survey, paths: dict[str, str]
) -> Survey | None:
    """None unless the lock holds the text of every edited asset, and that text was read."""
    old, new = lock.setup.assets, survey.setup.assets
    pairs = paired_assets(old, new)
    edited = [name for name in pairs if old[name].sha256 != new[pairs[name]].sha256]
    if not edited or len(pairs) < max(len(old), len(new)):
        return None
    with scratch_folder() as scratch:
        stand_ins = {}
        for index, name in enumerate(edited):
            if (lines := old[name].lines) is None:
                return None
            real = paths[pairs[name]]
            stand_in = Path(scratch, f"{index}{Path(real).suffix}").resolve()
            stand_in.write_text("\n".join(lines), encoding="utf-8", newline="\n")
            stand_ins[real] = str(stand_in)
        replayed = requests.replay(lock, home, stand_ins).survey
    return replayed if replayed and replayed.read_stand_ins else None


def _causes_of_failure(lock: Lock, home: Path, answer: requests.Answer) -> list[Change]:
    """Drift that accounts for an environment that can no longer be run."""
    causes: list[Change] = []
    if answer.not_found:
        return causes
    for name, asset in lock.setup.assets.items():
        if ":" in name:  # inside a package, which only the worker could find
            if name.rpartition(":")[2].rpartition("/")[2] in answer.error:
                causes.append(Change("assets", f"{name} cannot be read"))
        elif not (home / name).is_file():
            causes.append(Change("assets", f"{name} is missing", asset.sha256, None))
        elif (now := describe_asset(home / name, by_value=True)).sha256 != asset.sha256:
            causes += [] if is_reformatted(asset, now) else [edited_asset(name, asset, now)]
    if answer.died and not causes:
        causes.append(Change("dynamics", "the locked episodes cannot be played"))
    return [Change(c.area, f"{c.message}; {answer.error}", c.old, c.new) for c in causes]
