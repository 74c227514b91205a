"""The two papers' networks, and the one loop that trains them."""

from hedona.core.errors import require_extra

require_extra("deep", "A neural network", "torch", "safetensors")
