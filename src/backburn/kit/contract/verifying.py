"""Checking an environment against its lock."""

import os
import tempfile
from pathlib import Path

from backburn.kit.contract import process
from backburn.kit.contract.assets import describe_asset
from backburn.kit.contract.attribution import Attribution, code_changed
from backburn.kit.contract.declared import compare, edited_asset, paired_assets
from backburn.kit.contract.lockfile import DEFAULT_PATH, read_lock, write_lock
from backburn.kit.contract.locking import draw_up
from backburn.kit.contract.records import Lock, Setup, Survey
from backburn.kit.contract.report import BEHAVIOUR, Change, Report, printable
from backburn.kit.errors import InputError


def verify(
    path: str | os.PathLike[str] = DEFAULT_PATH, *, strict: bool = False, update: bool = False
) -> Report:
    """Replay the lock at `path`, and report what has drifted.

    `strict` counts the notes as drift. `update` accepts the changes, and rewrites the lock.
    """
    file = Path(path)
    lock, home = read_lock(file), file.resolve().parent
    steps = sum(episode.length for episode in lock.episodes)
    report = Report(str(file), lock.target.env, len(lock.episodes), steps)
    answer = process.replay(lock, home)
    if answer.survey is None:
        report.drift = _causes_of_failure(lock, home, answer)
        if update or not report.drift:
            raise InputError(f"{file}: {printable(answer.error)}")
        return report

    changes = compare(lock.setup, answer.survey.setup)
    with_old_assets = None
    if changes.touch("assets") and code_changed(changes):
        with_old_assets = _replay_with_old_assets(lock, home, answer.survey, answer.asset_paths)
    attribution = Attribution(lock, answer.survey, changes, with_old_assets)
    report.drift, report.notes = attribution.drift, attribution.notes

    if update and (report.drift or report.notes):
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
    with tempfile.TemporaryDirectory(prefix="backburn-") as scratch:
        stand_ins = {}
        for index, name in enumerate(edited):
            if (lines := old[name].lines) is None:
                return None
            real = paths[pairs[name]]
            stand_in = Path(scratch, f"{index}{Path(real).suffix}").resolve()
            stand_in.write_text("\n".join(lines), encoding="utf-8", newline="\n")
            stand_ins[real] = str(stand_in)
        replayed = process.replay(lock, home, stand_ins).survey
    return replayed if replayed and replayed.read_stand_ins else None


def _causes_of_failure(lock: Lock, home: Path, answer: process.Answer) -> list[Change]:
    """Drift that accounts for an environment that can no longer be run."""
    causes: list[Change] = []
    if "SyntaxError" in answer.error or ".py: no such file" in answer.error:
        return causes
    for name, asset in lock.setup.assets.items():
        if ":" in name:  # inside a package, which only the worker could find
            if name.rpartition(":")[2].rpartition("/")[2] in answer.error:
                causes.append(Change("assets", f"{name} cannot be read"))
        elif not (home / name).is_file():
            causes.append(Change("assets", f"{name} is missing", asset.sha256, None))
        elif (now := describe_asset(home / name)).sha256 != asset.sha256:
            causes.append(edited_asset(name, asset, now))
    if answer.died and not causes:
        causes.append(Change("dynamics", "the locked episodes cannot be played"))
    return [Change(c.area, f"{c.message}; {answer.error}", c.old, c.new) for c in causes]
