"""The `backburn` fixture, which makes an audit or a lock a test of one line.

Pytest imports this at every start, so the library is imported only when a test calls it.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

if TYPE_CHECKING:
    from backburn.kit.contract.drift.report import Report

T = TypeVar("T")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("backburn").addoption(
        "--backburn-update",
        action="store_true",
        help="accept what has drifted, and rewrite the locks that the tests verify",
    )


def _in_one_line(call: Callable[[], T]) -> T:
    """Bad input fails the test with its message, and none of our own stack."""
    from backburn.kit.errors import InputError

    try:
        return call()
    except InputError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


class Checks:
    """A relative path starts at the test's own folder, or else at pytest's root folder."""

    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._folders = (request.path.parent, request.config.rootpath)
        self._update = request.config.getoption("--backburn-update")

    def audit(self, env: str | Callable[..., Any], **options: Any) -> Any:
        """Fail if the audit finds an error. `options` are those of `backburn.kit.audit.audit`."""
        __tracebackhide__ = True
        from backburn.kit.audit import audit

        report = _in_one_line(lambda: audit(self._located(env), **options))
        if report.errors:
            pytest.fail(str(report), pytrace=False)
        return report

    def verify(
        self,
        lock: str | os.PathLike[str] = "backburn.lock",
        *,
        strict: bool = False,
        env: str | None = None,
    ) -> "Report":
        """Fail if the environment has drifted from its lock."""
        __tracebackhide__ = True
        import warnings

        from backburn.kit.contract.verifying import verify

        report = _in_one_line(
            lambda: verify(
                self._find(lock), strict=strict, update=self._update, env=self._located(env)
            )
        )
        for warning in report.warnings:
            warnings.warn(f"{lock}: {warning}", stacklevel=2)
        if not report.ok:
            pytest.fail(str(report), pytrace=False)
        return report

    def _located(self, env: Any) -> Any:
        file, _, name = env.rpartition(":") if isinstance(env, str) else ("", "", "")
        return f"{self._find(file)}:{name}" if file.endswith(".py") else env

    def _find(self, path: str | os.PathLike[str]) -> Path:
        return next((f / path for f in self._folders if (f / path).exists()), Path(path))


@pytest.fixture(name="backburn")
def checks(request: pytest.FixtureRequest) -> Checks:
    """`backburn.audit(ENV)` and `backburn.verify(LOCK)`, which fail the test on a fault."""
    return Checks(request)
