"""What a rule for a column's role is, and how the best one is found.

The rules themselves are the tables in `single_roles` and `attribute_roles`. A new rule is one more line there.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.schema import Role

NAMED_BY_USER = "named by the user"


class Choice(NamedTuple):
    """A column's role, the name of the rule that gave it, and what the user should be told."""

    role: Role
    rule: str
    note: str = ""


@dataclass(frozen=True)
class TableProfile:
    """A table's columns, and the roles that have been given out so far, both by header."""

    columns: dict[str, ColumnProfile]
    choices: dict[str, Choice]

    @property
    def free(self) -> list[ColumnProfile]:
        """The columns that have no role yet."""
        return [column for header, column in self.columns.items() if header not in self.choices]

    def headers_of(self, role: Role) -> list[str]:
        return [header for header, choice in self.choices.items() if choice.role is role]


@dataclass(frozen=True)
class Rule:
    """A reason to give a column a role. Of the rules that hold, the one with the highest `score` wins.

    `test` looks at the column alone, and `when` at the rest of the table too. `inspect` shows the `name`, and the
    `note` says why a column is left out.
    """

    name: str
    role: Role
    score: int
    test: Callable[[ColumnProfile], bool]
    when: Callable[[ColumnProfile, TableProfile], bool] | None = None
    note: str = ""

    @property
    def choice(self) -> Choice:
        return Choice(self.role, self.name, self.note)

    def holds(self, column: ColumnProfile, table: TableProfile) -> bool:
        return self.test(column) and (self.when is None or self.when(column, table))


def best_rule(rules: Iterable[Rule], column: ColumnProfile, table: TableProfile) -> Rule | None:
    """The rule with the highest score that holds for a column. Those below it are not tried."""
    for rule in sorted(rules, key=lambda rule: -rule.score):
        if rule.holds(column, table):
            return rule
    return None
