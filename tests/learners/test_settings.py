"""Every learner's settings are checked when it is made."""

import math

import numpy as np
import pytest

from hedona.core.errors import HedonaError
from hedona.learners import LEARNERS, create_learner, learner_class
from hedona.learners.settings import check_settings


@pytest.mark.parametrize(
    ("name", "setting", "value", "wanted"),
    [
        ("default", "trees", -5, "a whole number above 0"),
        ("default", "trees", "many", "a whole number above 0"),
        ("default", "trees", True, "a whole number above 0"),
        ("default", "leaves", 1, "a whole number from 2 to 131072"),
        ("default", "learning_rate", 0, "a number above 0"),
        ("default", "learning_rate", math.nan, "a number above 0"),
        ("default", "learning_rate", math.inf, "a number above 0"),
        ("default", "kernel_steps", -1, "a whole number of 0 or more"),
        ("default", "min_leaf_size", None, "a whole number above 0"),
        ("gbm", "trees", 2.5, "a whole number above 0"),
        ("gbm", "depth", 0, "a whole number above 0"),
        ("gbm", "column_share", 2, "a number above 0 and up to 1"),
    ],
)
def test_a_bad_value_is_named_with_what_is_wanted(name, setting, value, wanted):
    with pytest.raises(HedonaError) as refusal:
        create_learner(name, settings={setting: value})
    assert str(refusal.value) == f"The setting '{setting}' must be {wanted}, not {value!r}."


def test_all_faults_are_named_at_once():
    with pytest.raises(HedonaError, match=r"no setting 'tres'.*'leaves' must.*'trees' must"):
        create_learner("default", settings={"leaves": 1, "tres": 5, "trees": 0})


def test_numpy_numbers_pass():
    learner = learner_class("default")(settings={"trees": np.int64(5), "learning_rate": np.float32(0.5)})
    assert learner.settings["trees"] == 5


@pytest.mark.parametrize("name", LEARNERS)
def test_every_default_has_a_rule_that_accepts_it_and_refuses_nonsense(name):
    if LEARNERS[name].startswith("networks"):
        pytest.importorskip("torch")
    defaults = learner_class(name).defaults
    check_settings(defaults, defaults)
    for setting in defaults:
        with pytest.raises(HedonaError, match=f"'{setting}' must be"):
            check_settings({setting: [-1]}, defaults)
