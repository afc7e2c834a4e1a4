"""A rule file is data, so all that it can make us compute has a limit."""

MAX_FILE_CHARACTERS = 1 << 20
MAX_DEPTH = 64  # of one expression
MAX_EVALUATION_DEPTH = 128  # through the names that it uses
MAX_DIGITS = 400
MAX_BITS = 4096
MAX_SYMBOLIC_BITS = 256  # a symbolic amount to shift by counts as at most this
MAX_ITEMS = 1 << 15  # in a list or a table, at all levels
MAX_CHARACTERS = 1 << 20  # in a text
MAX_RANK = 8
MAX_INSTANCES = 20_000  # of one variant
MAX_STEPS = 5_000_000  # for all instances of one variant
CHARACTERS_PER_STEP = 64
