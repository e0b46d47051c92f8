"""Limits on input, each set above real use. Input past one is refused before any work starts."""

MAX_POINTS_PER_SAMPLE = 1_048_576
MAX_CLASSES = 255
MAX_CONFIG_BYTES = 1_048_576
MAX_CONFIG_DEPTH = 16
