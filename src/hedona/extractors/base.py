"""An extractor adds columns that are measured from a home's pictures, text or position. It never sees a price."""

from abc import ABC, abstractmethod
from typing import Self

from hedona.core.homes import Homes
from hedona.core.options import Inputs


class Extractor(ABC):
    """A recipe that `fit` settles and `value` repeats.

    A subclass is a dataclass with a record in the saved format. Its module must be cheap to import.
    """

    @classmethod
    @abstractmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        """Settle the recipe and apply it to `homes`, or return None if there is nothing to measure."""

    @abstractmethod
    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        """Add the columns that `fit` added, missing where they cannot be measured, whatever else is in the batch."""

    def options_used(self, inputs: Inputs) -> set[str]:
        """The options that `add` heeds or answers for. The pipeline warns of any other that is given."""
        return set()

    def describe(self) -> dict[str, str]:
        """Sources, revisions and licences, for the manifest and for reports."""
        return {}
