"""A picture embedding as two blocks of features: its leading components, and a Gaussian kernel on them.

The first gives a linear term. The second lets a home borrow from the few sales that look very like it, such as the
other houses of one builder.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.parallel import slices
from hedona.preprocessing.whitening import principal_axes

# Cross-validation on listings' photos found no gain from more.
COMPONENTS = 128
# The strong directions of an embedding tell more of price than their variance alone gives them credit for. So each is
# stretched by this power of its variance plus the mean variance.
EMPHASIS = 0.25
# The kernel is exp(-DECAY d²). Two homes are at d² = 2 on average.
DECAY = 1.0
MAX_LANDMARKS = 1024
# Among fewer sales, few homes have one that looks very like them: the kernel gained nothing on 450, and did on 2,700.
MIN_SALES_FOR_KERNEL = 1000
# Below this, a direction of the landmarks' kernel matrix comes from copies of one picture.
MIN_EIGENVALUE = 1e-3
_MIN_VARIANCE = 1e-12
_ROWS_AT_ONCE = 4096


def _gaussian_kernel(points: Floats, landmarks: Floats, decay: float) -> Floats:
    squares = np.vecdot(points, points)[:, None] + np.vecdot(landmarks, landmarks) - 2 * points @ landmarks.T
    return np.asarray(np.exp(-decay * squares))


@dataclass(frozen=True)
class PictureBasis:
    """The components of a whitened embedding, and Nyström's features of the kernel (Williams and Seeger, 2001).

    Attributes:
        axes: From the embedding to its components, which have unit variance in all.
        landmarks: The components of some of the sales. Without any, the kernel has no features.
        decay: How fast the kernel falls with the squared distance between components.
        mixing: From the kernel with each landmark to features whose inner products approximate the kernel.
    """

    axes: Floats
    landmarks: Floats
    decay: float
    mixing: Floats

    @classmethod
    def fit(cls, whitened: Floats) -> Self:
        """From the whitened embeddings of the sales that have one."""
        variances, directions = principal_axes(whitened)
        stretches = (variances + variances.mean())[-COMPONENTS:] ** EMPHASIS
        total_variance = max(variances[-COMPONENTS:] @ stretches**2, _MIN_VARIANCE)
        axes = directions[:, -COMPONENTS:] * stretches / np.sqrt(total_variance)

        landmark_count = min(len(whitened), MAX_LANDMARKS) if len(whitened) >= MIN_SALES_FOR_KERNEL else 0
        rows = np.linspace(0, len(whitened) - 1, landmark_count).astype(int)
        landmarks = whitened[rows] @ axes
        eigenvalues, eigenvectors = np.linalg.eigh(_gaussian_kernel(landmarks, landmarks, DECAY))
        kept = eigenvalues > MIN_EIGENVALUE
        mixing = eigenvectors[:, kept] / np.sqrt(eigenvalues[kept])
        return cls(axes, landmarks, DECAY, np.ascontiguousarray(mixing, np.float32))

    @cached_property
    def _exact_mixing(self) -> Floats:
        """Sums in float64 keep a home's features the same in any batch."""
        return self.mixing.astype(float)

    def transform(self, whitened: Floats) -> tuple[Floats, Floats]:
        """The components and the kernel's features. A missing embedding is a row of zeros, and stays one in both."""
        components = np.empty((len(whitened), self.axes.shape[1]), np.float32)
        features = np.empty((len(whitened), self.mixing.shape[1]), np.float32)
        for rows in slices(len(whitened), _ROWS_AT_ONCE):
            points = whitened[rows] @ self.axes
            components[rows] = points
            features[rows] = _gaussian_kernel(points, self.landmarks, self.decay) @ self._exact_mixing
        features[~whitened.any(axis=1)] = 0
        return components, features
