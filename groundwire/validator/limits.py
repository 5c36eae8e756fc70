"""Past these, a document is refused whatever its schema says."""

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 200
MAX_WHITESPACE = 1024
MAX_NUMBER_BYTES = 1024
MAX_PREAMBLE_BYTES = 4096
MAX_THINKING_BYTES = 2**20
PATTERN_SECONDS = 0.25
# In characters to match, once counted repeats are written out.
MAX_PATTERN_SIZE = 100_000
MAX_PATTERNS_SIZE = 200_000
