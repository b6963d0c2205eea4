"""Evidence for every value of a parameter in a span, and the check that spans divide a range.

Evidence against a span supposes that the claim holds at one of its values, and derives a
contradiction. So it may take the formula to be defined: if it is not, the claim fails anyway.
"""
