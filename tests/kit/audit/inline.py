"""The worker's stages run in this process, which spares each test a second of starting Python."""

import tempfile
import warnings
from contextlib import closing
from pathlib import Path

from backburn.kit.audit import messages
from backburn.kit.audit.play.journal import Journal
from backburn.kit.audit.processes import worker
from backburn.kit.audit.replays.recipe import Recipe
from backburn.kit.core.workers.shipping import ship


class _Here(Recipe):
    def load(self):
        return self.factory, ""


def claims_and_skips(make_env, steps, ignore=("not-reproducible",), **policies):
    """What the worker would send. No replay is run, so an error here is only claimed."""
    shipped = {role: ship(policy, role) for role, policy in policies.items()}
    job = messages.Job(_Here("inline", make_env), 30, steps, 0, frozenset(ignore), shipped)
    sent = []
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Journal(Path(folder, "journal"), create=True)) as journal,
        warnings.catch_warnings(action="ignore"),
    ):
        worker.run_stages(job, journal, sent.append, lambda lab: None)
    claims = [message for message in sent if isinstance(message, messages.Claim)]
    skips = {m.check: m.skipped for m in sent if isinstance(m, messages.Ended)}
    return claims, skips
