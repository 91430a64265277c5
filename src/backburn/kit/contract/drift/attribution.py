"""Laying each difference at its cause, so that only the areas that changed are named.

An edited map or a new wrapper changes the runs, though the simulator is as it was. So the runs are
also made with the old map, and without the wrappers, and what is left there is the simulator's.
"""

from dataclasses import replace

from backburn.kit.contract.drift.report import AREAS, BEHAVIOUR, Change
from backburn.kit.contract.drift.runs import APPLIED, Difference
from backburn.kit.contract.drift.setups import Changes, code_changed
from backburn.kit.contract.drift.verdict import Verdict, judge
from backburn.kit.contract.lockfile import Lock, Recording, Survey

_HEADLINES = {
    "dynamics": "the same actions lead to other states",
    "reward": "the same steps pay differently",
    "termination": "the same states end differently",
    "info": "the same steps report other numbers",
}


class Attribution:
    """`with_old_assets` is a survey of the present code on the locked assets, if there is one."""

    def __init__(
        self, lock: Lock, survey: Survey, changes: Changes, with_old_assets: Survey | None
    ) -> None:
        self.lock, self.survey, self.changes = lock, survey, changes
        self.seen = self._judge(lock.episodes, survey.episodes, survey.further)
        self.drift, self.notes = list(changes.drift), list(changes.notes)
        self.found: dict[str, Change] = {}
        (self.drift if self.seen.first else self.notes).extend(changes.suspects)

        if not self._names("assets"):
            self._blame_code(survey, self.seen)
        elif with_old_assets:
            runs = with_old_assets.episodes
            outer = self._judge(lock.episodes, runs, with_old_assets.further)
            self._blame_code(with_old_assets, outer)
            self._blame("assets", self._judge(runs, survey.episodes, []), ("reward", "info"))
        elif not code_changed(changes):
            self._blame("assets", self.seen, ("reward", "info"))
        else:
            self._blame_code(survey, self.seen)
            if self.found:
                self._note("assets", "code changed too, and either may be why the runs differ")
        self._finish()

    def _judge(
        self, old: list[Recording], new: list[Recording], further: list[Recording]
    ) -> Verdict:
        spaces = self.lock.setup.spaces, self.survey.setup.spaces
        new_space = spaces[0].get("observation") != spaces[1].get("observation")
        return judge(old, new, self.lock.tolerance, new_space, further)

    def _blame_code(self, survey: Survey, outer: Verdict) -> None:
        inner = (
            self._judge(self.lock.bare, survey.bare, survey.further_bare) if survey.bare else None
        )
        parted = outer.first.get("dynamics")
        only_outside = (
            inner is not None
            and "dynamics" not in inner.first
            and outer.episodes.get("dynamics") == len(self.lock.episodes)
        )
        is_unwrapped_run = not survey.bare and self.lock.bare_episodes == "same"
        if is_unwrapped_run:
            self._accept(outer)
        elif self._names("wrappers") or only_outside or (parted and parted.what == APPLIED):
            self._accept(inner)
            self._blame("wrappers", outer, ("reward", "termination", "info"))
        else:
            self._accept(outer)
            self._accept(inner)

    def _accept(self, verdict: Verdict | None, areas: tuple[str, ...] = BEHAVIOUR) -> None:
        for area, difference in verdict.first.items() if verdict else ():
            if area in areas:
                self.found.setdefault(area, Change(area, _HEADLINES[area]).with_effect(difference))

    def _blame(self, cause: str, verdict: Verdict, also: tuple[str, ...]) -> None:
        """Lay `verdict` at `cause`. Its areas are named too if they are all among `also`."""
        if set(verdict.first) <= set(also) and not verdict.unobserved:
            effects = [d for area, d in verdict.first.items() if area not in self.found]
            self._accept(verdict, also)
            effect = min(effects, key=lambda found: found.step, default=None)
        else:
            effect = verdict.first.get("dynamics") or verdict.earliest
        if effect and not self._names(cause):
            self.drift.append(Change(cause, "they act differently"))
        self._attach(cause, effect)

    def _attach(self, area: str, effect: Difference | None) -> None:
        for index, change in enumerate(self.drift):
            if change.area == area:
                self.drift[index] = change.with_effect(effect)
                return

    def _finish(self) -> None:
        if refused := self.seen.first.get("spaces"):
            if not self._names("spaces"):
                self.drift.append(Change("spaces", "the action space holds other actions"))
            self._attach("spaces", refused)
        for area, change in self.found.items():
            if self._names(area):  # a declared weight or time limit says it better
                index = next(i for i, known in enumerate(self.drift) if known.area == area)
                effect = change.message.partition("; ")[2]
                known = self.drift[index]
                message = f"{known.message}; {effect}"
                self.drift[index] = replace(change, message=message, old=known.old, new=known.new)
            else:
                self.drift.append(change)
        if self.seen.unobserved:
            self._note("spaces", "the observations are encoded anew, so states were not compared")
        self._blame_packages()
        self._note_processor()
        self.drift.sort(key=lambda change: AREAS.index(change.area))

    def _blame_packages(self) -> None:
        """An upgrade is drift if it may be why the environment behaves differently."""
        upgrades = [note for note in self.notes if note.area == "packages"]
        old, new = self.lock.setup, self.survey.setup
        upgraded = {name for name in old.packages if old.packages[name] != new.packages.get(name)}
        own_edit = any(
            module != new.source.get(name)
            and name.partition(".")[0].lower().replace("_", "-") not in upgraded
            for name, module in old.source.items()
        )
        explained = own_edit or self._names("config") or self._names("wrappers")
        if "dynamics" in self.found or (self.drift and not explained and self._behaves_anew()):
            self.drift += upgrades
            self.notes = [note for note in self.notes if note.area != "packages"]

    def _behaves_anew(self) -> bool:
        return bool(self.found) and not self._names("assets")

    def _note_processor(self) -> None:
        was, now = self.lock.setup.processor, self.survey.setup.processor
        if self.found and was != now:
            self._note(
                "config",
                f"the lock was made on {was} and this is {now}; if only rounding differs, "
                "lock again with a wider --rtol or fewer --max-steps",
            )

    def _names(self, area: str) -> bool:
        return any(change.area == area for change in self.drift)

    def _note(self, area: str, message: str) -> None:
        self.notes.append(Change(area, message))
