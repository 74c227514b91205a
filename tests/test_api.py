"""The public names: discoverable, typed, and with examples that run."""

import doctest
import inspect
from dataclasses import fields

import pytest

import hedona
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, ServiceOptions, ValueOptions

EXPORTED = [name for name in hedona.__all__ if name != "__version__"]


def test_dir_lists_the_public_names():
    assert dir(hedona) == sorted(hedona.__all__)


def test_the_keywords_are_the_inputs():
    assert FitOptions.__annotations__.keys() == {field.name for field in fields(Inputs)}
    assert ServiceOptions.__annotations__.items() <= ValueOptions.__annotations__.items()


@pytest.mark.parametrize("name", EXPORTED)
def test_every_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    if name == "create_app":
        pytest.importorskip("fastapi")
    monkeypatch.chdir(tmp_path)
    exported = getattr(hedona, name)
    assert ">>>" in exported.__doc__
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for example in doctest.DocTestFinder().find(exported, name, module=inspect.getmodule(exported)):
        runner.run(example)
    assert runner.failures == 0
