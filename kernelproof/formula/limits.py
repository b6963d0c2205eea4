"""Bounds on formulas and on the evidence about them, as docs/limits.md lists them.

Each is far above real use, and keeps absurd input from exhausting time, memory or Python's stack.
"""

MAX_CHARACTERS = 1_000_000  # room for a 200 x 200 matrix of floats
MAX_TOKENS = 350_000  # room for a 400 x 400 matrix of digits
MAX_NESTING = 64  # the parser takes about ten stack frames for each level
MAX_DEPTH = 120  # evaluation takes about four stack frames for each level
MAX_NODES = 500_000
MAX_DIGITS = 2_000  # of one number, and of its decimal exponent's value
MAX_BESSEL_ORDER = 2_000  # or other parameter of a special function, whose cost grows with it
MAX_DEGREE = 2_000  # of legendre and the other polynomials, up to which they are evaluated
MAX_NAME_LENGTH = 100
MAX_PARAMETERS = 200  # the search for admitted values takes a stack frame for each
MAX_DIMENSION = 1_000_000
MAX_SELECTED = 200_000  # coordinates that the indexes and slices of one formula pick, in all

MAX_DOMAIN_CHARACTERS = 10_000
MAX_ASSUMPTION_CHARACTERS = 20_000  # of all together

MAX_FILE_BYTES = 64 << 20
MAX_STEPS = 20_000
MAX_ARGUMENT_NODES = 1_000_000  # of all steps together; a selected coordinate counts as one
MAX_CONCLUSION_NODES = 3_000_000  # of all steps together
MAX_POINTS = 5_000
MAX_WITNESS_NUMBERS = 5_000_000  # coordinates, of the points and of the pairs that are evaluated
MAX_DENOMINATOR_DIGITS = 20_000  # of the common denominator of a witness's points, or weights
