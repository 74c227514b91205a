"""The declaration of one kind of record."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module


@dataclass(frozen=True)
class Record:
    """One kind of record in a saved model, and the dataclass that it is read into.

    `kind` and `fields` are the file's names, and never change. `class_path` is "module:Class" within the package,
    and follows the code. `fields` is separated by spaces. A field whose attribute has another name is written
    "stored=attribute".
    """

    kind: str
    class_path: str
    fields: str

    @cached_property
    def attributes(self) -> dict[str, str]:
        """The dataclass's attribute for each field of the file."""
        names = (field.partition("=") for field in self.fields.split())
        return {stored: attribute or stored for stored, _, attribute in names}

    def load_class(self) -> type:
        """Imported only now, so that a model loads no library that it does not use."""
        module, name = self.class_path.split(":")
        found: type = getattr(import_module(f"hedona.{module}"), name)
        return found
