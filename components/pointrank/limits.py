"""Limits on input, each set above real use. Input past one is refused before any work starts."""

MAX_POINTS_PER_SAMPLE = 1_048_576
MAX_CLASSES = 255
MAX_CONFIG_BYTES = 1_048_576
MAX_CONFIG_DEPTH = 16
MAX_CONFIG_VALUES = 200_000  # once YAML aliases are expanded
MAX_TABLE_BYTES = 268_435_456
MAX_TABLE_COLUMNS = 16_384
MAX_LINE_CHARACTERS = 65_536  # in a text cloud
MAX_LABEL_CODES = 1024  # different ones in one file
MAX_COORDINATE = 1e12  # metres; a larger one counts as infinite
MAX_MESH_SAMPLES = 500_000_000  # points drawn from one mesh
MAX_NAME_CHARACTERS = 200  # of a model, benchmark or block in an imported table
MAX_SPATIAL_FOLDS = 100
