import numpy as np
import pytest

torch = pytest.importorskip("torch")

from hedona.core.errors import HedonaError  # noqa: E402
from hedona.learners.networks import memory, training  # noqa: E402
from hedona.learners.networks.training import Examples, Trainer, TrainingRecipe  # noqa: E402


class Line(torch.nn.Linear):
    def __init__(self):
        super().__init__(3, 1)
        torch.nn.init.zeros_(self.weight)
        torch.nn.init.zeros_(self.bias)
        self.dtypes = set()

    def forward(self, feed):
        output = super().forward(torch.as_tensor(feed["x"]))[:, 0]
        self.dtypes.add(output.dtype)
        return output


def recipe(**changes):
    usual = {"optimiser": "adam", "learning_rate": 0.05, "cosine_decay": True, "l2": 0, "batch_size": 16}
    return TrainingRecipe(
        **usual | {"accumulation": 1, "epochs": 30, "patience": 30, "mixed_precision": False} | changes
    )


@pytest.fixture
def examples():
    x = np.random.default_rng(0).normal(size=(64, 3)).astype(np.float32)
    return Examples({"x": x}, x @ np.array([1, -1, 0.5], np.float32))


def trained(examples, **changes):
    line = Line()
    Trainer(line, recipe(**changes), 0).run(examples, examples)
    return line


def test_accumulation_leaves_the_steps_as_they_were(examples):
    whole, parted = (trained(examples, accumulation=parts, epochs=3, l2=0.1).weight for parts in (1, 3))
    torch.testing.assert_close(whole, parted)


def test_the_penalty_is_that_of_equation_17(examples):
    trainer = Trainer(Line(), recipe(l2=0.5), 0)
    for _ in range(200):
        trainer.step(examples, np.arange(64))
    x, weight = np.column_stack([examples.feed["x"], np.ones(64)]), trainer.network.weight
    ridge = np.linalg.solve(x.T @ x / len(x) + 0.5 * np.eye(4), x.T @ examples.targets / len(x))
    np.testing.assert_allclose(weight.detach()[0], ridge[:3], atol=0.001)


def test_float16_trains_with_a_scaled_loss(examples, monkeypatch):
    """A GPU's precision, on the CPU."""
    monkeypatch.setattr(training, "precision", lambda: torch.float16)
    line = Line()
    trainer = Trainer(line, recipe(mixed_precision=True), 0)
    assert trainer.run(examples, examples)[-1] < 1e-3
    assert trainer.scaler.get_scale() > 1
    assert line.dtypes == {torch.float16, torch.float32}
    assert line.weight.dtype == torch.float32


def test_it_stops_early_and_keeps_the_best_weights(examples):
    opposite, line = Examples(examples.feed, -examples.targets), Line()
    errors = Trainer(line, recipe(patience=4), 0).run(examples, opposite)
    assert len(errors) == 5
    assert np.square(training.infer(line, opposite.feed, 64) - opposite.targets).mean() == pytest.approx(errors[0])


@pytest.mark.parametrize("name", ["rental-net", "green-net"])
def test_a_stopped_fit_resumes_to_the_same_result(name, fit, market, tmp_path, monkeypatch):
    expected = fit(name, market.few, epochs=3).predict(market.test)
    epoch, run = Trainer._epoch, []

    def stopping_once(self, number, examples):
        run.append(number)
        if run == [0, 1]:
            raise KeyboardInterrupt
        epoch(self, number, examples)

    monkeypatch.setattr(Trainer, "_epoch", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        fit(name, market.few, epochs=3, checkpoints=tmp_path)
    np.testing.assert_array_equal(fit(name, market.few, epochs=3, checkpoints=tmp_path).predict(market.test), expected)
    assert run == [0, 1, 1, 2]


def test_a_checkpoint_serves_only_its_own_sales_and_must_be_whole(fit, market, tmp_path):
    for sales in (market.few, market.test):
        fit("mlp", sales, checkpoints=tmp_path)
    paths = list(tmp_path.iterdir())
    assert len(paths) == 2
    for path in paths:
        path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(HedonaError, match="damaged"):
        fit("mlp", market.few, checkpoints=tmp_path)


def test_memory_computes_once_and_keeps_to_its_size():
    asked, kept = [], memory.TensorCache(max_bytes=8)

    def compute(keys):
        asked.extend(keys)
        return torch.tensor(keys, dtype=torch.float32)

    assert [tensor.item() for tensor in kept.recall("a", [1, 2, 1, 3], compute)] == [1, 2, 1, 3]
    kept.recall("a", [2, 3, 1], compute)
    assert asked == [1, 2, 3, 1]
