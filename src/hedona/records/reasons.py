"""Why a record is not a sale of one home, as far as its table shows. These texts stand in `excluded.csv`."""

# The only one that nothing overrules: the row is not left out so much as counted with another.
ANOTHER_ROW = "another row of the same deed"
SEVERAL_HOMES = "a deed of several homes"
OTHER_PREMISES = "a deed of a home and other premises"
NO_HOME = "a deed of no home"
MARKED = "marked as not a market sale"


def marked_by(header: str, cell: str) -> str:
    return f"{MARKED} ({header}: {cell})"


def no_match_in(file_name: str) -> str:
    return f"no match in {file_name}"
