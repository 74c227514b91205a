"""The limits on a request. docs/serving.md states them."""

MAX_JSON_BYTES = 16 << 20
MAX_UPLOAD_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 256 << 20
MAX_HOMES = 10_000
MAX_EXPLAINED = 100
MAX_PICTURES = 100
MAX_TABLE_ROWS = 100_000
MAX_CONNECTIONS = 256
# A request within both of these, with no pictures or drivers, never waits behind a larger one.
QUICK_BYTES = 64 << 10
QUICK_HOMES = 20
# Connections are checked this often. One without a request is dropped at once, and a stalled one after a few checks.
IDLE_SECONDS = 10.0
MAX_STALLED_CHECKS = 3
MIN_BYTES_A_CHECK = 1024
