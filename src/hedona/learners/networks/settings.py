"""The settings that all the networks have, with their defaults."""

# Section 4.1 of the green value paper. The rental network overrides what its own paper states.
TRAINING = {
    "optimiser": "adam",
    "learning_rate": 1e-3,
    "cosine_decay": True,
    "l2": 1e-4,
    "batch_size": 64,
    "accumulation": 1,
    "epochs": 200,
    "patience": 20,
    "mixed_precision": True,
    "checkpoints": "",
    "per_area": True,
    "iqr_rule": False,
    "side": 224,
    "tokens": 512,
}
