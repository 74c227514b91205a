"""The two papers' protocols, run on any sales."""

from hedona.studies.reproduction.green import reproduce_green
from hedona.studies.reproduction.protocol import Reproduction
from hedona.studies.reproduction.rental import reproduce_rental

__all__ = ["Reproduction", "reproduce_green", "reproduce_rental"]
