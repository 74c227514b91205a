"""`hedona refit`."""

from pathlib import Path
from typing import Annotated

import typer

from hedona.cli.commands.fit import Keep, Output, check_model_output, save_and_tell
from hedona.cli.options import AsJson, with_inputs
from hedona.core.options import Inputs


@with_inputs
def refit(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote. It may be the output too.")],
    output: Output,
    inputs: Inputs,
    new_sales: Annotated[Path | None, typer.Argument(help="A table of sales to add.")] = None,
    screen: Annotated[bool | None, typer.Option(help="Screen the sales (as in the last fit unless given).")] = None,
    keep: Keep = None,
    as_json: AsJson = False,
) -> None:
    """Fit a model again, on its own sales and any new ones."""
    from hedona.valuation.engine import Engine
    from hedona.valuation.refit import refit as refit_engine

    check_model_output(output)
    engine = refit_engine(Engine.load(model), new_sales, inputs, screen=screen, keep=keep or ())
    save_and_tell(engine, output, as_json)


def register(app: typer.Typer) -> None:
    app.command()(refit)
