"""Judging any values against sales: an office's assessments, a vendor's AVM, or a saved model."""

from hedona.studies.audit.api import audit
from hedona.studies.audit.result import Audit

__all__ = ["Audit", "audit"]
