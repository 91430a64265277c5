"""Finds the faults of any Gymnasium environment: `audit(make_env)`."""

from backburn.kit.audit.entry import audit
from backburn.kit.audit.report import Finding, Report

__all__ = ["Finding", "Report", "audit"]
