"""Testing models on sales that they never saw."""

from hedona.studies.evaluation.api import evaluate
from hedona.studies.evaluation.plan import Candidate, EvaluationPlan, Search
from hedona.studies.evaluation.results import Evaluation
from hedona.studies.evaluation.study import evaluate_homes

__all__ = ["Candidate", "Evaluation", "EvaluationPlan", "Search", "evaluate", "evaluate_homes"]
