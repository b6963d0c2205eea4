"""The properties in words."""

from collections.abc import Mapping

from kernelproof.formula.claim import Property

# What a formula "is", or "is not".
NOUNS: Mapping[Property, str] = {
    "psd": "a kernel",
    "strict": "strictly positive definite",
    "cnd": "conditionally negative definite",
    "variogram": "a variogram",
}
# What stands for any function that has the property.
SUBJECTS: Mapping[Property, str] = {
    "psd": "a kernel",
    "strict": "a kernel",
    "cnd": "a CND function",
    "variogram": "a variogram",
}
