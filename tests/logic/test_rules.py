"""Each rule, applied once correctly and once for each side condition with that one broken.

A use lists the premises as "kind formula" or "kind formula @ domain". They are taken on trust
here, so that a refusal can only come from the rule itself.
"""

from contextlib import nullcontext

import pytest

from kernelproof.falsify.screen import looks_indefinite
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.parser import parse_term
from kernelproof.formula.shapes import least_dimension
from kernelproof.logic.checker import Checker, Lemma
from kernelproof.logic.defined import Refusal
from kernelproof.logic.rules import RULES
from kernelproof.logic.rules.rule import Fact
from kernelproof.logic.rules.unknowns import LISTS

LINEAR, SQUARE, GAP = "psd x*z", "cnd (x-z)^2", "cnd abs(x-z)"
PLANE = {"on": "R^2", "map": "x"}
STEIN = "(1 + 2*x*z - x^2 - z^2)*exp(x*z)"
FLAT = {"on": "R^n", "score": "0", "to": "n"}
CUT = {"map": "x", "variable": "t", "breaks": "1"}
WALK = CUT | {"from": ["psd exp(-norm(x-z)) @ R^3"], "profile": "exp(-t)"}
MIXTURE = {
    "from": ["psd exp(-s^2*(x-z)^2)"],
    "weight": "1",
    "square": "(x-z)^2",
    "rate": "s",
    "profile": "1/(1 + t)",
}
GAUSSIAN = "strict exp(-(x-z)^2)"
SIGNED = ("cnd x+z", ">= 0")

# name: (a correct use, [(what is changed, part of the refusal), ...])
USES = {
    "constant": (
        {"value": "2"},
        [({"value": "-1"}, ">= 0"), ({"value": "c"}, ">= 0"), ({"value": "x^2"}, "not depend")],
    ),
    "features": (
        {"map": "[x, x^2]"},
        [({"map": "x*z"}, "x alone"), ({"map": "log(x)"}, "x > 0")],
    ),
    "matrix": (
        {"on": "R^2", "product": "[[2,1],[1,2]]@x"},
        [
            ({"product": "[[1,2],[2,1]]@x"}, "is PSD"),
            ({"product": "[[2,1],[0,2]]@x"}, "symmetric"),
            ({"product": "[[2,1]]@x"}, "square"),
            ({"product": "[[c,0],[0,1]]@x"}, "rational"),
            ({"product": "[[1,0],[0,1]]@log(x)"}, "x > 0"),
            ({"product": "x"}, "the form"),
        ],
    ),
    "variogram": (
        {"from": [GAP]},
        [({"from": ["cnd 1 + abs(x-z)"]}, "is 0 where"), ({"from": ["psd 0"]}, "right kind")],
    ),
    "strict_sum": ({"from": [GAUSSIAN, LINEAR]}, [({"from": [LINEAR, LINEAR]}, "right kind")]),
    "strict_product": (
        {"from": [GAUSSIAN, "psd 1 + x*z"]},
        [({"from": [GAUSSIAN, LINEAR]}, "!= 0"), ({"from": ["psd 1", "psd 1"]}, "right kind")],
    ),
    "strict_scale": (
        {"from": [GAUSSIAN], "by": "2"},
        [({"by": "c", "assume": "c >= 0"}, "> 0"), ({"by": "1 + x^2"}, "not depend")],
    ),
    "strict_power": (
        {"from": [GAUSSIAN], "exponent": "2"},
        [({"exponent": "0"}, "> 0"), ({"exponent": "1/2"}, "whole")],
    ),
    "strict_conformal": (
        {"from": [GAUSSIAN], "factor": "1 + x^2"},
        [({"factor": "x"}, "!= 0"), ({"factor": "exp(z)"}, "x alone")],
    ),
    "strict_map": (
        {"from": ["strict exp(-norm(x-z)) @ R^n"], "map": "x + x^3"},
        [
            *(({"map": text}, "one-to-one") for text in ("x^2", "c*x", "sin(x)", "x - x^3", "1")),
            *(({"map": text}, "one-to-one") for text in ("floor(x)", "max(x, 0)", "x + abs(x)")),
            ({"on": "(0,inf)", "map": "x^c"}, "one-to-one"),
            ({"on": "nonzero^1", "map": "x + 1/x"}, "one-to-one"),
            ({"on": "nonzero^1", "map": "c/x"}, "one-to-one"),
            ({"on": "R^2", "map": "[1, 0]*x"}, "one-to-one"),
            ({"on": "R^2", "map": "[[1,2],[2,4]]@x"}, "one-to-one"),
            ({"on": "R^2", "map": "[x[0] + x[1], exp(x[0] + x[1])]"}, "one-to-one"),
            ({"on": "R^2", "map": "[x[0], x[-2]]"}, "one-to-one"),
            ({"on": "R^n", "map": "sum(x)"}, "one-to-one"),
            ({"on": "R^n", "map": "x[1:]"}, "one-to-one"),
            ({"from": ["strict min(x,z) @ (0,inf)"], "map": "x"}, "always lies"),
        ],
    ),
    "strict_metric": (
        {"on": "R^2", "from": ["strict exp(-norm(x-z))"], "product": "[[2,1],[1,2]]@x"},
        [({"product": "[[1,1],[1,1]]@x"}, "one-to-one"), ({"product": "[[1,2],[2,1]]@x"}, "PSD")],
    ),
    "strict_tensor": (
        {"on": "R^2", "from": [f"{GAUSSIAN} @ R"] * 2, "first": "x[0]", "second": "x[1]"},
        [
            ({"second": "x[0]"}, "one-to-one"),
            ({"on": "R^3"}, "one-to-one"),
            ({"from": [f"{GAUSSIAN} @ [0,1]"] * 2}, "always lies"),
            ({"from": ["strict exp(x[1] + z[1] - norm(x-z)) @ R^n"] * 2}, "from dimension 1"),
        ],
    ),
    "strict_coordinate_product": (
        {"on": "R^n", "from": [f"{GAUSSIAN} @ R"]},
        [({"from": ["strict min(x,z) @ (0,inf)"]}, "lies in"), ({"from": [LINEAR]}, "right kind")],
    ),
    "nugget": (
        {"on": "R^2", "test": "norm(x-z)"},
        [
            ({"test": "x[0] - z[0]"}, "wherever x != z"),
            ({"test": "sum(x-z)"}, "wherever x != z"),
            ({"test": "norm((x-z)*(x+z))"}, "wherever x != z"),
            ({"test": "norm(x^2 - z^2)"}, "wherever x != z"),
            ({"test": "prod(abs(x-z))"}, "wherever x != z"),
            ({"test": "norm(x-z) + 1"}, "is 0 where"),
            ({"test": "sqrt(sum(x-z))"}, "lies in"),
        ],
    ),
    "strict_minimum": (
        {"function": "exp(x)"},
        [({"on": "[0,1]", "function": "x"}, "> 0"), ({"function": "1 + x^2"}, "one-to-one")],
    ),
    "strict_markov": (
        {"on": "(0,1)", "key": "x", "rising": "t", "falling": "1 - t"},
        [
            ({"on": "[0,1)"}, "> 0"),
            ({"on": "(0,1]"}, "> 0"),
            ({"falling": "t"}, "rises faster"),
            ({"on": "(-1,1)", "key": "(1 + x^2)/3"}, "one-to-one"),
        ],
    ),
    "strict_schoenberg": (
        {"from": [GAP]},
        [
            ({"from": [f"cnd {text}"]}, "wherever x != z")
            for text in ("sin(x-z)^2", "c^2*abs(x-z)", "1 + x^2 + z^2", "abs(x^2 - z^2)")
        ],
    ),
    "strict_exp": (
        {"from": [LINEAR]},
        [({"from": [f"psd {text}"]}, "wherever x != z") for text in ("x^2*z^2", "cos(x-z)", "0")],
    ),
    "strict_mixture": (
        {"from": [SQUARE], "profile": "1/(1 + t)"},
        [
            ({"profile": "2"}, "not constant"),
            ({"profile": "(1 + t)^-c", "assume": "c >= 0"}, "not constant"),
            ({"profile": "1 + c*exp(-t)", "assume": "c >= 0"}, "not constant"),
            ({"profile": "exp(-t^2)"}, "completely monotone"),
            ({"from": ["cnd 1 - cos(x-z)"]}, "wherever x != z"),
        ],
    ),
    "strict_radial": (
        {"from": ["psd max(1 - abs(x-z), 0)"], "profile": "max(1 - t, 0)"},
        [
            ({"on": "[0,1]"}, "whole space"),
            ({"profile": "exp(-t)"}, "the premise is"),
            ({"from": ["psd cos(abs(x-z))"], "profile": "cos(t)"}, "tends to less"),
            ({"from": ["psd 1"], "profile": "1"}, "tends to less"),
            ({"from": ["psd c^2*exp(-abs(x-z))"], "profile": "c^2*exp(-t)"}, "tends to less"),
            ({"from": ["psd exp(-c^2*abs(x-z))"], "profile": "exp(-c^2*t)"}, "tends to less"),
            ({"from": ["psd sinc(c*abs(x-z))"], "profile": "sinc(c*t)"}, "tends to less"),
            (
                {"from": ["psd max(1 - c^2*abs(x-z), 0)"], "profile": "max(1 - c^2*t, 0)"},
                "tends to less",
            ),
            (
                {"from": ["psd exp(-floor(abs(x-z)))"], "profile": "exp(-floor(t))"},
                "is continuous",
            ),
        ],
    ),
    "assumed": (
        {"kernel": "k1(x,z)"},
        [({"kernel": text}, "unknown kernel at x and z") for text in ("k1(x,-z)", "f(x)", "x*z")],
    ),
    "metric": (
        {"on": "R^2", "from": ["psd exp(-norm(x-z))*dot(x,z)"], "product": "[[2,1],[1,2]]@x"},
        [
            ({"product": "[[1,2],[2,1]]@x"}, "is PSD"),
            ({"product": "[[2,1],[0,2]]@x"}, "symmetric"),
            ({"product": "[[2,1],[1,2]]@(2*x)"}, "the form"),
            ({"on": "ball^2", "from": ["psd 1/(2-dot(x,z))"]}, "whole space"),
            ({"from": ["psd x[0]*z[0]"]}, "only in inner products"),
            ({"from": ["psd dot(x^2,z^2)"]}, "only in inner products"),
            ({"from": ["psd dot(x+1,z+1)"]}, "only in inner products"),
            ({"from": ["psd dot([1,2]*x,z)"]}, "only in inner products"),
            ({"from": ["psd exp(-norm(x-z,1))"]}, "only in inner products"),
        ],
    ),
    "listed": (
        {"on": "R^2", "from": ["psd sum(exp(list1)*x*z)"], "to": "sum([1,2]*x*z)"},
        [
            ({"to": "sum([1,-2]*x*z)"}, "vectors for its lists"),
            ({"to": "sum([1,0]*x*z)"}, "vectors for its lists"),
            ({"to": "sum([1,c]*x*z)"}, "vectors for its lists"),
            ({"on": "R^3"}, "vectors for its lists"),
            ({"assume": "list1 is a vector, list1 > 1"}, "name of a list"),
        ],
    ),
    "combination": (
        {"of": "k1(x,z) - 2*x*k1(0,z)"},
        [
            ({"of": "k1(x,z) + k2(0,z)"}, "one kernel"),
            ({"of": "k1(x,z) + 1"}, "is a sum of"),
            ({"of": "k1(x,-z)"}, "is a sum of"),
            ({"of": "z*k1(x,z)"}, "x alone"),
            ({"of": "k1(x+z,z)"}, "x alone"),
            ({"of": "k1(log(x),z)"}, "x > 0"),
            ({"of": "log(x)*k1(x,z)"}, "x > 0"),
        ],
    ),
    "sum": (
        {"from": [LINEAR, "psd 1"]},
        [
            ({"from": [LINEAR, SQUARE]}, "right kind"),
            ({"from": [LINEAR, "psd min(x,z) @ [0,1]"]}, "holds on R"),
            ({"from": [LINEAR]}, "2 premise"),
        ],
    ),
    "product": ({"from": [LINEAR, LINEAR]}, [({"from": [SQUARE, SQUARE]}, "right kind")]),
    "scale": (
        {"from": [LINEAR], "by": "g", "assume": "g >= 0"},
        [
            ({"assume": "g >= -1"}, ">= 0"),
            ({"by": "x^2"}, "not depend"),
            ({"by": "1/g"}, "never 0"),
        ],
    ),
    "power": (
        {"from": [LINEAR], "exponent": "3"},
        [
            ({"exponent": "1/2"}, "whole"),
            ({"exponent": "-1"}, ">= 0"),
            ({"from": [SQUARE]}, "kind"),
        ],
    ),
    "exp": ({"from": [LINEAR]}, [({"from": [SQUARE]}, "right kind")]),
    "conformal": (
        {"from": [LINEAR], "factor": "sin(x)"},
        [
            ({"factor": "z"}, "x alone"),
            ({"factor": "1/x"}, "never 0"),
            ({"factor": "[x,1]"}, "scalar"),
        ],
    ),
    "normalise": ({"from": [LINEAR]}, [({"from": [SQUARE]}, "right kind")]),
    "rewrite": (
        {"from": [LINEAR], "to": "((x+z)^2 - x^2 - z^2)/2"},
        [({"to": "x*z - 1"}, "same function"), ({"to": "x^2*z/x"}, "never 0")],
    ),
    "restrict": (
        {"from": ["psd min(x,z) @ [0,inf)"], "on": "[0,1]"},
        [
            ({"on": "[-1,1]"}, "part of"),
            ({"from": ["psd x[2]*z[2] @ R^n"], "on": "R^2"}, "part of"),
        ],
    ),
    "in_units": (
        {"from": ["psd 1/2 - abs(x-z) @ [0,1]"], "on": "[0,pi]", "unit": "pi"},
        [
            ({"unit": "-pi"}, "> 0"),
            ({"unit": "pi + x"}, "not depend"),
            ({"unit": "pi/2"}, "lies in"),
            ({"unit": "4"}, "lies in"),
            ({"on": "[-pi,pi]"}, "lies in"),
            ({"on": "[pi,inf)"}, "is bounded"),
            ({"on": "[0,1]"}, "irrational ends"),
            ({"on": "[0,pi]^2"}, "irrational ends"),
            ({"from": ["psd 1/2 - abs(x-z) @ [0,1)"]}, "lies in"),
            ({"from": ["psd x*z @ {0,1}"]}, "rational ends"),
            ({"from": ["psd x*z @ [0,e]"]}, "rational ends"),
        ],
    ),
    "stein": (
        {"from": ["psd (1 + abs(x-z))*exp(-abs(x-z))"], "score": "-x"}
        | {"profile": "(1 + t)*exp(-t)", "slope": "-exp(-t)", "bend": "(t - 1)*exp(-t)"},
        [
            ({"on": "Z"}, "an interior"),
            ({"score": "z"}, "x alone"),
            ({"score": "[x, x]"}, "an entry for each"),
            ({"slope": "exp(-t)"}, "is f'(t)/t"),
            ({"bend": "-exp(-t)"}, "is f''"),
            ({"from": ["psd exp(-abs(x-z))"]}, "the premise is"),
            ({"profile": "exp(-t)", "slope": "-exp(-t)/t", "bend": "exp(-t)"}, "never 0"),
            ({"slope": "where(t == 0, -9, -exp(-t))"}, "continuous"),
        ],
    ),
    "map_inputs": (
        {"from": ["psd min(x,z) @ [0,inf)"], "map": "x^2"},
        [
            ({"map": "x^3"}, "always lies in"),
            ({"map": "z^2"}, "x alone"),
            ({"from": ["psd sinc(norm(x-z)) @ R^3"], "on": "R^n", "map": "x"}, "as many"),
            ({"from": ["psd gcd(x,z) @ N"], "map": "1 + x^2"}, "always lies in"),
            ({"from": ["psd 2 - norm(x-z) @ sphere^n"], "map": "[x, 1]"}, "always lies in"),
            (
                {"from": ["psd 1 - norm(x-z,1)/2 @ simplex^n"], "on": "[0,1]", "map": "[x,x]"},
                "lies",
            ),
            ({"from": ["psd 1/(1 - dot(x,z)) @ ball^n"], "map": "sin(x)"}, "> 0"),
            ({"from": ["psd 1/norm(x)/norm(z) @ nonzero^n"], "map": "x"}, "> 0"),
            ({"from": ["psd 1 - n"], "on": "R^n", "assume": "n <= 1", "map": "[0,0]"}, "on n"),
            ({"from": ["psd 4 - n @ R^n"], "on": "R^5", "claim": "R^n", "assume": "n < 4"}, "on n"),
        ],
    ),
    "coordinate_sum": (
        {"from": ["psd min(x,z) @ [0,1]"], "on": "simplex^n"},
        [({"on": "R^n"}, "each coordinate"), ({"from": ["psd (2 - n)*x*z @ R"]}, "no index")],
    ),
    "coordinate_product": (
        {"from": ["psd cos(x-z) @ R"], "on": "R^n"},
        [
            ({"from": ["psd cos(norm(x-z)) @ R"]}, "no index"),
            ({"from": [SQUARE + " @ R"]}, "right kind"),
            ({"from": ["psd 1 @ R^2"]}, "each coordinate"),
        ],
    ),
    "series": (
        {"from": [LINEAR], "on": "(-1,1)", "profile": "1/(1 - t)"},
        [
            ({"on": "[-1,1]"}, "never 0"),
            ({"profile": "1/(1 + t)"}, "nonnegative power series"),
            ({"profile": "abs(t)"}, "smooth"),
            ({"profile": "sign(t)"}, "continuous"),
            ({"profile": "t*x"}, "not depend"),
            ({"assume": "t < 0"}, "no assumption"),
            ({"variable": "pi"}, "no assumption"),
        ],
    ),
    "divided_series": (
        {"from": [LINEAR], "profile": "exp(t) - 1", "order": "1", "at_zero": "1"},
        [
            ({"at_zero": "2"}, "tends to"),
            ({"at_zero": "1/2"}, "tends to"),
            ({"order": "2"}, "tends to"),
            ({"profile": "sin(t)"}, "nonnegative power series"),
        ],
    ),
    "band_pass": (
        {"function": "x^3", "low": "a", "high": "3", "assume": "a <= 3"},
        [
            ({"assume": "a <= 4"}, "3 >= a"),
            ({"high": "3 + x^2"}, "not depend"),
            ({"function": "1/x"}, "never 0"),
        ],
    ),
    "cut_wave": (
        {"function": "x/2", "frequency": "a", "balance": "s", "assume": "a > 0, -1 <= s <= 1"},
        [
            ({"balance": "1.01"}, "1 >="),
            ({"balance": "-2"}, "1 >="),
            ({"balance": "sin(x)"}, "not depend"),
            ({"frequency": "0"}, "> 0"),
            ({"on": "R^2"}, "is a scalar"),
        ],
    ),
    "common_prime_powers": (
        {"on": "N", "function": "x"},
        [({"on": "Z"}, "!= 0"), ({"function": "x/2"}, "whole"), ({"function": "x*z"}, "x alone")],
    ),
    "triangle_wave": (
        {"on": "[0,2]", "function": "x", "width": "2"},
        [({"width": "1.9"}, ">= 0"), ({"width": "2 + x"}, "not depend")],
    ),
    "bernoulli": (
        {"on": "[0,1]", "function": "x", "order": "2"},
        [({"on": "[0,1.1]"}, ">= 0"), ({"order": "0"}, ">= 1"), ({"order": "3/2"}, "whole number")],
    ),
    "gegenbauer": (
        {"on": "sphere^3", "degree": "3"},
        [
            ({"on": "sphere^n"}, "one sphere"),
            ({"on": "R^3"}, "one sphere"),
            ({"degree": "1.5"}, "whole"),
        ],
    ),
    "separable": ({"function": "x^3"}, [({"function": "x*z"}, "x alone")]),
    "offset": ({"value": "-c"}, [({"value": "x"}, "not depend"), ({"value": "1/c"}, "never 0")]),
    "hyperbolic": (
        {"from": [LINEAR], "height": "sqrt(1 + x^2)"},
        [
            ({"height": "-sqrt(1 + x^2)"}, "> 0"),
            ({"height": "1 + x^2"}, "square root"),
            ({"height": "sqrt(1 + x*z)"}, "x alone"),
        ],
    ),
    "guard": (
        {"from": ["psd 1/(x + z) @ (0,inf)"], "test": "where(x > 0, 1, 0)"},
        [
            ({"test": "where(x >= 0, 1, 0)"}, "always lies in"),
            ({"test": "where(x != 0, 1, 0)"}, "always lies in"),
            ({"test": "where(x > 0, 1, 2)"}, "one comparison"),
            ({"test": "where(z > 0, 1, 0)"}, "x alone"),
            ({"test": "where(log(x) > 0, 1, 0)"}, "x > 0"),
            ({"from": ["psd dot(x,z) @ R^2"]}, "the dimension"),
            ({"from": ["psd gcd(x,z) @ N"]}, "always lies in"),
            ({"test": "where(0 < x < 1, 1, 0)"}, "one comparison"),
        ],
    ),
    "rewrite_part": (
        {"from": ["psd exp(cos(x - z))"], "part": "cos(x - z)", "to": "1 - 2*sin((x - z)/2)^2"},
        [
            ({"to": "cos(x + z)"}, "same function"),
            ({"to": "cos(x - z)*x/x"}, "never 0"),
            ({"part": "[x, z]"}, "shapes fit"),
        ],
    ),
    "derivative": (
        {"from": ["psd exp(x*z)"], "along": "x", "score": "-x", "to": STEIN},
        [
            ({"score": "x"}, "is the derivative"),
            ({"score": "z"}, "x alone"),
            ({"score": "[x, x]"}, "an entry for each"),
            ({"along": "z"}, "one coordinate"),
            ({"to": STEIN + "*x/x"}, "never 0"),
            ({"on": "Z"}, "an interior"),
            ({"on": "sphere^2", "from": ["psd dot(x,z)"], "to": "2"}, "an interior"),
            ({"from": ["psd exp(-abs(x - z))"]}, "is smooth"),
            ({"from": ["psd sqrt(x*z)"], "on": "[0,1]"}, "is smooth"),
            ({"from": ["psd dot(x,z) + x[0]*z[0]"], **FLAT}, "is smooth"),
            ({"from": ["psd sum(exp(x*z*dot(x,z)))"], **FLAT}, "is smooth"),
            ({"from": ["psd prod(x*z)"], **FLAT}, "is smooth"),
            ({"from": ["psd dot(x[1:],z[1:])"], **FLAT}, "is smooth"),
            ({"from": ["psd dot(x,z)"], **FLAT, "along": "x[0]"}, "fixed dimension"),
            ({"from": ["psd dot(x,z)"], **FLAT, "on": "R^2", "score": "[1,2]"}, "alike"),
            ({"from": ["psd where(x == 0, 2, 1)*where(z == 0, 2, 1)"]}, "is smooth"),
            ({"from": ["psd floor(x)*floor(z)"]}, "is smooth"),
            ({"from": ["psd (x*z)^c"], "on": "[0,1]", "assume": ["c >= 1"]}, "is smooth"),
            ({"from": ["psd k1(x,z)"]}, "no unknowns"),
            ({"from": ["psd dot(x,z)"], **FLAT, "on": "R x Z"}, "an interior"),
        ],
    ),
    "integral": (
        {"on": "[0,inf)", "from": ["psd min(x,z)"], "below": "x^2*z/2 - x^3/6"},
        [
            ({"below": "x^2*z/2 - x^3/6 - x"}, "never jumps up"),
            ({"below": "x^2*z - x^3/3"}, "mixed derivative"),
            ({"below": "x^2*z/2 - x^3/6 + sqrt(x)"}, "is smooth"),
            ({"below": "x^2*z/2 - x^3/6*x/x"}, "never 0"),
            ({"on": "N"}, "an interval"),
            ({"on": "nonzero^1"}, "an interval"),
            ({"on": "[0,1]^2"}, "an interval"),
            ({"on": "[1,1]"}, "an interval"),
            ({"below": "x^2*z/2 - x^3/6 + c*x"}, "never jumps up"),
            ({"below": "x^2*z/2 - x^3/6 + floor(x)"}, "is smooth"),
        ],
    ),
    "projection": (
        {"on": "[0,1]", "product": "[[1,0],[0,1]]@[t, abs(t - 0.5)]", "knots": "[0, 0.5, 1]"},
        [
            ({"product": "[[1.01,0],[0,0]]@[t, t^2]"}, "is PSD"),
            ({"product": "[[0,1],[0,0]]@[t, t^2]"}, "symmetric"),
            ({"product": "[[0,0]]@[t, t^2]"}, "symmetric"),
            ({"product": "[[-c,0],[0,0]]@[t, t^2]"}, "rational numbers"),
            ({"product": "[[0,0],[0,1]]@[t, sign(t - 0.5)]"}, "continuous"),
            ({"product": "[[0,0],[0,1]]@[t, c*t]"}, "rational polynomial"),
            ({"product": "[t, t^2]"}, "the form"),
            ({"knots": "[0, 1]"}, "rational polynomial"),
            ({"knots": "[0, 1, 0.5, 1]"}, "rise"),
            ({"on": "[0,2]"}, "lies in"),
            ({"on": "[0,1]^2"}, "lies in"),
        ],
    ),
    "condition": (
        {"on": "[0,1]", "from": ["psd min(x,z) @ [0,2]"], "point": "2", "weight": "0.5"},
        [
            ({"weight": "0.51"}, ">= 0"),
            ({"weight": "x/2"}, "not depend"),
            ({"point": "3", "weight": "0.1"}, "always lies in"),
            ({"point": "x"}, "one fixed point"),
            ({"on": "[-1,1]"}, "is part of"),
            ({"point": "[1, 1]"}, "as many coordinates"),
            ({"weight": "c"}, ">= 0"),
            ({"from": ["cnd abs(x-z) @ [0,2]"]}, "right kind"),
        ],
    ),
    "negated": ({"from": [LINEAR]}, [({"from": [SQUARE]}, "right kind")]),
    "squared_distance": (
        {"map": "x^3"},
        [({"map": "x*z"}, "x alone"), ({"map": "1/x"}, "never 0")],
    ),
    "plane_norm": (
        {"on": "R^2", "of": "norm(x, 3)"},
        [
            ({"on": "R^3"}, "two coordinates"),
            ({"of": "norm(x, 0.9)"}, ">= 0"),
            ({"of": "sum(x)"}, "a norm"),
        ],
    ),
    "bernstein": (
        {"from": [SQUARE], "profile": "t^0.7"},
        [
            ({"profile": "t^1.1"}, "completely monotone"),
            ({"profile": "log(t)"}, "t > 0"),
            ({"profile": "where(t == 0, 5, t)"}, "continuous"),
            ({"from": [SIGNED[0]]}, SIGNED[1]),
        ],
    ),
    "centre": (
        {"from": [GAP], "origin": "0"},
        [
            ({"origin": "z"}, "x alone"),
            ({"from": ["cnd sqrt(x+z) @ [0,1]"]}, "part of"),
            ({"from": ["cnd sqrt(x+z)"], "on": "[0,1]", "origin": "-x"}, "always lies in"),
            ({"from": ["cnd norm(x-z)"], "on": "R^2"}, "as many coordinates"),
        ],
    ),
    "symmetrise": (
        {"from": ["psd exp(-(x-z)^2)"], "other": "-x"},
        [
            ({"from": ["psd min(x,z)"], "on": "[0,1]"}, "always lies in"),
            ({"other": "z"}, "x alone"),
        ],
    ),
    "superadditive": (
        {"on": "(0,inf)", "function": "x", "profile": "t*log(t)", "at_zero": "0"},
        [
            ({"function": "x - 1"}, ">= 0"),
            ({"profile": "t^3"}, "second derivative"),
            ({"at_zero": "-1"}, "tends to at most"),
            ({"profile": "1/t"}, "tends to at most"),
        ],
    ),
    "schoenberg": ({"from": [GAP]}, [({"from": [LINEAR]}, "right kind")]),
    "completely_monotone": (
        {"from": [SQUARE], "profile": "1/(1 + t)"},
        [
            ({"profile": "1/(1 + t^2)"}, "completely monotone"),
            ({"profile": "1/t"}, "never 0"),
            ({"profile": "where(t == 0, 0, exp(-t))"}, "continuous"),
            ({"from": [SIGNED[0]]}, SIGNED[1]),
        ],
    ),
    "equality": ({"from": [GAP]}, [({"from": [SIGNED[0]]}, SIGNED[1])]),
    "completed_at_zero": (
        {"from": [GAP], "profile": "log(1 + t)/t", "at_zero": "1"},
        [
            ({"at_zero": "0.99"}, "tends to at most"),
            ({"profile": "1/t"}, "tends to at most"),
            ({"profile": "exp(-t^3)"}, "completely monotone"),
            ({"from": [SIGNED[0]]}, SIGNED[1]),
        ],
    ),
    "ratio": (
        {"from": [LINEAR, "cnd x + z"], "on": "[0,inf)", "on_diagonal": "x/2"},
        [
            ({"on": "R"}, ">= 0"),
            ({"on_diagonal": "x"}, "x*x is"),
            ({"from": ["psd 1", "cnd x + z"], "on_diagonal": "1/(2*x)"}, "never 0"),
        ],
    ),
    "dominated": (
        {"from": ["cnd x^2 + z^2", SQUARE, "psd 2*x*z"], "profile": "sqrt(t)"},
        [
            ({"from": ["cnd x^2 + z^2", SQUARE, LINEAR]}, "third premise"),
            ({"profile": "t^2"}, "completely monotone"),
            ({"from": ["cnd x + z + 1", "cnd x + z", "psd 1"]}, ">= 0"),
        ],
    ),
    "varying_width": (
        {"from": ["cnd 1 + x^2 + z^2"], "map": "x", "profile": "exp(-t)"},
        [
            ({"from": [SQUARE]}, "> 0"),
            ({"profile": "exp(-t^2)"}, "completely monotone"),
            ({"map": "x*z"}, "x alone"),
        ],
    ),
    "scale_mixture": (
        MIXTURE,
        [
            ({"assume": ["s > 5"]}, "no assumption"),
            ({"weight": "2"}, "the premise is"),
            ({"weight": "1 + 0*s"}, "free of s"),
            ({"weight": "x/x"}, "never 0"),
            ({"from": ["psd exp(s^2*x*z)"], "square": "-x*z"}, ">= 0"),
            ({"profile": "exp(-t^2)"}, "completely monotone"),
        ],
    ),
    "completed_mixture": (
        MIXTURE | {"profile": "log(1 + t)/t", "at_zero": "1"},
        [
            ({"assume": ["s > 5"]}, "no assumption"),
            ({"square": "(x-z)^4"}, "the premise is"),
            ({"profile": "sin(t)/t"}, "completely monotone"),
            ({"at_zero": "0.9"}, "at most"),
            ({"at_zero": "1 + x*z"}, "not depend"),
        ],
    ),
    "cressie_huang": (
        PLANE | {"from": ["cnd 1 + norm(x-z)"], "scale": "1", "order": "3/2", "exponent": "1"},
        [
            ({"from": ["cnd norm(x-z)"]}, "> 0"),
            ({"order": "0", "exponent": "-3"}, "> 0"),
            ({"order": "2", "exponent": "1.6"}, ">= 1.6"),
            ({"order": "1.2", "exponent": "0.5"}, ">= 0.5"),
            ({"order": "0.4", "exponent": "0"}, ">= 0"),
            ({"map": "x*z"}, "x alone"),
            ({"scale": "x[0]"}, "not depend"),
            ({"exponent": "x[0]"}, "not depend"),
        ],
    ),
    "wallach": (
        {"on": "ball^3", "map": "x", "index": "1/2"},
        [
            ({"index": "0.4"}, ">="),
            ({"on": "(-1,1)", "index": "-0.4"}, ">= 0"),
            ({"map": "2*x"}, "> 0"),
        ],
    ),
    "poisson_ball": (
        {"on": "ball^2", "map": "x", "index": "0"},
        [({"on": "ball^3"}, ">="), ({"map": "2*x"}, "> 0")],
    ),
    "multivariate_beta": (
        {"on": "(0,inf)^n", "map": "x"},
        [({"map": "[x[0], x[0] - 1]"}, "> 0"), ({"on": "R^n"}, "> 0"), ({"map": "z"}, "x alone")],
    ),
    "loewner": (
        {"on": "(0,inf)", "function": "x", "profile": "log(t)", "slope": "1/t"},
        [
            ({"profile": "t^2", "slope": "2*t"}, "operator monotone"),
            ({"profile": "1 - exp(-t)", "slope": "exp(-t)"}, "operator monotone"),
            ({"slope": "1/(2*t)"}, "the slope"),
            ({"function": "x - 1"}, ">= 0"),
            ({"on": "[0,inf)", "profile": "sqrt(t)", "slope": "1/(2*sqrt(t))"}, "never 0"),
            ({"function": "x*z"}, "x alone"),
            ({"profile": "t^c", "slope": "c*t^(c - 1)"}, "operator monotone"),
        ],
    ),
    "kwong": (
        {"on": "(0,inf)", "function": "x", "profile": "tanh(t)"},
        [
            ({"profile": "t^1.1"}, "Stieltjes"),
            ({"profile": "t^-1.1"}, "Stieltjes"),
            ({"on": "[0,inf)"}, "> 0"),
            ({"function": "x*z"}, "x alone"),
            ({"profile": "where(t == 1, 0, tanh(t))"}, "continuous"),
        ],
    ),
    "moments": (
        {"on": "(-0.7,0.7)", "function": "x", "profile": "1/cos(t)"},
        [
            ({"on": "(-0.8,0.8)"}, "never 0"),
            ({"function": "x*z"}, "x alone"),
            *(
                ({"profile": text}, "moment generating")
                for text in ("cos(t)", "1/cos(t^2/2)", "sqrt(cosh(t))", "exp(t^3)", "1/(1 + t^2)")
            ),
            ({"profile": "gamma(t + 3)/gamma(t + 2)"}, "moment generating"),
            ({"profile": "gamma(2*t + 4)/gamma(t + 2)^3"}, "moment generating"),
            ({"profile": "gamma(t + 3)/gamma(2*t + 6)"}, "moment generating"),
            ({"profile": "where(t == 0, 0, exp(t))"}, "continuous"),
        ],
    ),
    "mean_moments": (
        {"function": "x", "profile": "sinh(t)", "at_zero": "1"},
        [
            ({"profile": "exp(t)"}, "vanishes"),
            ({"at_zero": "0.9"}, "starts with"),
            ({"profile": "sin(t)"}, "moment generating"),
            ({"on": "(1,inf)", "profile": "sqrt(t)"}, "smooth"),
            ({"at_zero": "1 + 0*x"}, "not depend"),
        ],
    ),
    "gamma_of_sum": (
        {"on": "(0,inf)", "function": "x", "exponent": "1"},
        [({"function": "x - 1"}, "> 0"), ({"exponent": "-1"}, ">= 0")],
    ),
    "beta_of_sum": (
        {"on": "(0,inf)", "function": "x", "shift": "1/2"},
        [({"function": "x - 1"}, "> 0"), ({"shift": "-1/2"}, ">= 0")],
    ),
    "minimum": (
        {"function": "x^2"},
        [({"function": "x"}, ">= 0"), ({"function": "z^2"}, "x alone")],
    ),
    "markov": (
        {"on": "[0,1]", "key": "x", "rising": "t", "falling": "1 - t"},
        [
            ({"on": "[-1,1]"}, "nonnegative"),
            ({"on": "[0,2]"}, "is positive"),
            ({"rising": "1", "falling": "1 + t"}, "rises at least"),
            ({"rising": "floor(t)"}, "continuous"),
        ],
    ),
    "spline": (
        {"on": "[0,inf)", "function": "x", "degree": "2"},
        [({"on": "R"}, ">= 0"), ({"degree": "-1"}, "whole number from")],
    ),
    "common_divisors": (
        {"on": "N", "function": "x", "exponent": "1/2"},
        [({"on": "Z"}, "!= 0"), ({"function": "x/2"}, "whole"), ({"exponent": "-1"}, ">= 0")],
    ),
    "anova": (
        {"from": [LINEAR + " @ R"], "on": "R^n", "degree": "3"},
        [
            ({"from": ["psd min(x,z) @ [0,1]"]}, "each coordinate"),
            ({"from": ["psd 2 @ R"]}, "has an input"),
            ({"degree": "0"}, "whole number from"),
        ],
    ),
    "cosine": (
        {"function": "x^2"},
        [({"function": "x*z"}, "x alone"), ({"on": "R^2", "function": "x"}, "scalar")],
    ),
    "polya": (
        {"function": "x", "profile": "1 - sqrt(t)", "exponent": "1.5"},
        [
            ({"profile": "1 - t^2"}, "convex"),
            ({"profile": "1 + t"}, "never rises"),
            ({"profile": "max(1 - t, 1/2 - t^2)"}, "convex"),
            ({"exponent": "0.9"}, ">= 1"),
            ({"on": "R^2"}, "scalar"),
        ],
    ),
    "wendland": (
        {"on": "R^3", "map": "x", "scale": "1", "smoothness": "1", "exponent": "4"},
        [
            ({"on": "R^4"}, "4 >="),
            ({"on": "R^n"}, "4 >="),
            ({"exponent": "3.9"}, "3.9 >="),
            ({"scale": "-1"}, ">= 0"),
            ({"smoothness": "4"}, "from 0 to 3"),
        ],
    ),
    "ball_overlap": (
        {"on": "R^3", "map": "x", "scale": "1", "dimension": "5", "smoothness": "1"},
        [
            ({"on": "R^4"}, "3 >= 4"),
            ({"dimension": "6"}, "odd, or 2"),
            ({"smoothness": "2"}, "1 >= 3"),
            ({"scale": "-1"}, ">= 0"),
        ],
    ),
    "bessel": (
        {"on": "R^4", "map": "x", "scale": "2", "order": "1"},
        [({"order": "1/2"}, "1/2 >="), ({"on": "R^n"}, "1 >="), ({"scale": "x[0]"}, "not depend")],
    ),
    "damped_cosine": (
        {**PLANE, "scale": "1", "frequency": "1"},
        [
            ({"frequency": "1.01"}, ">="),
            ({"on": "R^3"}, ">="),
            ({"on": "R^4", "frequency": "0.42"}, ">="),
            ({"on": "R"}, "1 >= 2"),
            ({"scale": "-1"}, ">= 0"),
        ],
    ),
    "geodesic": (
        {"from": ["psd max(1-norm(x-z),0)^2 @ R^3"], "on": "sphere^3", "profile": "max(1-t,0)^2"},
        [
            ({"on": "sphere^5"}, "up to sphere^4"),
            ({"on": "ball^3"}, "up to sphere^4"),
            ({"from": ["psd max(1-norm(x-z),0)^2 @ R^2"]}, "on R^3"),
            ({"profile": "max(1-t,0)"}, "the premise is"),
            ({"profile": "n*max(1-t,0)^2"}, "depend on n"),
            ({"from": ["psd exp(-norm(x-z)^2) @ R^3"], "profile": "exp(-t^2)"}, "0 from pi on"),
        ],
    ),
    "gaussian_spectrum": (
        {**PLANE, "profile": "(1 - t)*exp(-t)"},
        [
            ({"on": "R^3"}, "Fourier transform"),
            ({"profile": "1.9*exp(-t) - exp(-t/2)"}, "Fourier transform"),
            ({"profile": "exp(t)"}, "falling exponentials"),
            ({"profile": "cos(t)*exp(-t)"}, "falling exponentials"),
            ({"profile": "sqrt(t)*exp(-t)"}, "falling exponentials"),
        ],
    ),
    "exponential_spectrum": (
        {**PLANE, "profile": "(1 - t/2)*exp(-t)"},
        [
            ({"on": "R^3"}, "Fourier transform"),
            ({"profile": "(1 + 1.1*t)*exp(-t)"}, "Fourier transform"),
            ({"profile": "cos(9*t)*exp(-t)"}, "falling exponentials"),
        ],
    ),
    "rational_spectrum": (
        {"on": "R^3", "map": "x", "profile": "exp(-2*t)*cos(t)"},
        [
            ({"profile": "exp(-t)*cos(t)"}, "Fourier transform"),
            ({"profile": "cos(t)"}, "falling exponentials"),
            ({"profile": "exp(-t)*cos(t^2)"}, "no other factors"),
            ({"on": "R^n"}, "whole number from"),
        ],
    ),
    "zonal": (
        {
            "on": "sphere^4",
            "map": "x",
            "degree": "m",
            "index": "a",
            "assume": "m in N, 1 <= a <= 3",
        },
        [
            ({"index": "1/2"}, ">= 4/2 - 1"),
            ({"on": "R", "map": "1", "index": "-1/4"}, ">= 0"),
            ({"on": "ball^4"}, "has length 1"),
            ({"degree": "a"}, "whole number"),
            ({"degree": "-m"}, ">= 0"),
        ],
    ),
    "wrapped": (
        {
            "from": ["psd abs(x - z)^2 - abs(x - z) + 1/6 @ [0,1)"],
            "function": "x",
            "gap": "x - z",
            "period": "1",
            "profile": "t^2 - t + 1/6",
        },
        [
            ({"from": ["psd exp(-abs(x - z)) @ [0,1)"], "profile": "exp(-t)"}, "the same at"),
            ({"from": ["psd abs(x - z)^2 - abs(x - z) + 1/6 @ [0,1/2)"]}, "the premise is"),
            ({"period": "2"}, "the premise is"),
            ({"period": "0"}, "> 0"),
            ({"period": "1 + t^2"}, "parameters alone"),
            ({"profile": "t^2 - t + n"}, "parameters alone"),
            ({"gap": "x + z"}, "is x - z"),
            ({"function": "log(x)", "gap": "log(x) - log(z)"}, "x > 0"),
        ],
    ),
    "sphere_mean": (
        {
            "on": "sphere^3",
            "from": ["cnd norm(x - z)"],
            "profile": "sqrt(2 - 2*t)",
            "antiderivative": "-(2 - 2*t)^(3/2)/3",
            "mean": "4/3",
        },
        [
            ({"mean": "1.33"}, "is at least the mean"),
            ({"mean": "2 + x[0]"}, "not depend"),
            ({"mean": "4/3 + t^2"}, "is at least the mean"),
            ({"on": "sphere^4"}, "sphere^3"),
            ({"on": "ball^3"}, "sphere^3"),
            ({"antiderivative": "t"}, "has the derivative"),
            ({"profile": "1", "antiderivative": "t"}, "the premise is"),
            ({"profile": "where(t == 1, 0, 1)"}, "continuous"),
        ],
    ),
    "arc_length": (
        {"on": "[0,2]", "function": "x", "period": "2"},
        [({"period": "3/2"}, ">= 0"), ({"period": "2 + x"}, "not depend")],
    ),
    "kummer": (
        {**PLANE, "scale": "1", "a": "2", "b": "1"},
        [({"on": "R^3"}, ">= 3/2"), ({"a": "-1"}, ">= 0"), ({"scale": "x[0]"}, "not depend")],
    ),
    "gauss": (
        {**PLANE, "scale": "1", "a": "2", "b": "3", "c": "1"},
        [({"c": "0.9"}, ">= 2/2"), ({"a": "-1"}, ">= 0"), ({"b": "-1"}, ">= 0")],
    ),
    "hartman_watson": (
        {"from": [SQUARE], "argument": "2"},
        [({"from": [SIGNED[0]]}, SIGNED[1]), ({"argument": "-2"}, ">= 0")],
    ),
    "nicholson": (
        {"from": ["cnd 1 + abs(x-z)"], "order": "3/4"},
        [({"from": [GAP]}, "> 0"), ({"order": "x"}, "not depend")],
    ),
    "beta_of_sums": (
        {"on": "(0,inf)", "first": "x", "second": "1/x"},
        [({"first": "x - 1"}, "> 0"), ({"second": "0"}, "> 0"), ({"first": "z"}, "x alone")],
    ),
    "exact_spectrum": (
        CUT | {"profile": "max(1-t,0)^2", "on": "R^3", "dimension": "3"},
        [
            ({"on": "R^4"}, "3 >= 4"),
            ({"on": "R^4", "dimension": "4"}, "odd"),
            ({"dimension": "5"}, "nonnegative Fourier transform"),
            ({"profile": "max(1-t,0)"}, "nonnegative Fourier transform"),
            ({"profile": "max(1-t,0)^2 - 0.001"}, "negative number"),
            ({"profile": "max(1-t,0)^2.5"}, "powers, exponentials and waves"),
            ({"profile": "where(t == 1, 5, max(1-t,0)^2)"}, "continuous"),
            ({"profile": "where(t == 0.5, 5, max(1-t,0)^2)"}, "smooth"),
            ({"profile": "where(t == 0, 0.9, max(1-t,0)^2)"}, "continuous"),
            ({"profile": "cos(t)"}, "decays"),
            ({"profile": "exp(-c*t)"}, "decays"),
            ({"breaks": "[1, 0.5]"}, "rise"),
            ({"breaks": "[1, pi]"}, "rational"),
            ({"breaks": "-1"}, "> 0"),
            ({"breaks": "1 + t^2"}, "constants"),
            ({"assume": ["t > 1"]}, "no assumption"),
            ({"profile": "exp(-c*t)", "assume": ["c >= 0"]}, "decays"),
            ({"profile": "c*max(1-t,0)^2"}, "nonnegative Fourier transform"),
            ({"profile": "x[0]*max(1-t,0)^2"}, "not depend"),
            ({"profile": "k1(t,t)"}, "takes the variable"),
            ({"profile": "where(t < 1, 1, 0)"}, "continuous"),
        ],
    ),
    "band_limited": (
        CUT | {"profile": "sinc(t)^2", "on": "R^3", "dimension": "3"},
        [
            ({"on": "R^4"}, "3 >= 4"),
            ({"profile": "sinc(t)", "dimension": "5"}, "nonnegative spectrum"),
            ({"profile": "2*sinc(2*t) - sinc(t)"}, "nonnegative spectrum"),
            (
                {"profile": "sinc(t) - sinc(2*t)", "on": "R", "dimension": "1"},
                "nonnegative spectrum",
            ),
            ({"profile": "t*sinc(t)^2"}, "sines over odd powers"),
            ({"profile": "sinc(t) - 1"}, "sines over odd powers"),
            ({"profile": "where(t == 0, 1, cos(t)/t^2)"}, "limit"),
            ({"profile": "sinc(min(t, 1))"}, "one formula"),
        ],
    ),
    "ball_mixture": (
        CUT | {"profile": "max(1-t,0)^4*(1+4*t)", "on": "R^3", "dimension": "5", "smoothness": "1"},
        [
            ({"on": "R^4"}, "3 >= 4"),
            ({"on": "R^5", "dimension": "7"}, "mixture"),
            ({"smoothness": "0"}, "mixture"),
            ({"profile": "max(1-t,0)^3*(1+3*t)"}, "mixture"),
            ({"profile": "max(1-t,0)^4*(1+4*t) - 1"}, "far out"),
            ({"profile": "max(1-t,0)"}, "continuous derivative"),
            ({"profile": "-max(1-t,0)^4*(1+4*t)"}, "mixture"),
            ({"smoothness": "0.5"}, "whole number"),
            ({"dimension": "6"}, "odd"),
        ],
    ),
    "hyperspherical": (
        CUT | {"profile": "where(t < 1, 2 - 3*t + t^3, 0)", "on": "R^3", "order": "1"},
        [
            ({"on": "R^4"}, ">="),
            ({"order": "2"}, "that derivative"),
            ({"profile": "where(t < 1, 3*t - 2 - t^3, 0)"}, "starts at 0"),
            ({"profile": "where(t < 1, 1 - 3*t + t^3, -1)"}, "is 0 beyond"),
            ({"profile": "where(t < 1, 1 - 3*t + t^3, 0)"}, "continuous"),
            ({"order": "1 + 0*t"}, "a constant"),
            ({"breaks": "[0.5, 1]"}, "is 0 beyond"),
        ],
    ),
    "geodesic_mixture": (
        {"on": "sphere^3", "profile": "max(1-t/5,0)^2", "variable": "t", "breaks": "5"},
        [
            ({"on": "sphere^5"}, "one sphere"),
            ({"on": "ball^3"}, "one sphere"),
            ({"profile": "max(1-t/5,0)"}, "spherical models"),
            ({"profile": "max(1-t/5,0)^2 - 1"}, "spherical models"),
        ],
    ),
    "sphere_series": (
        {"on": "sphere^3", "profile": "pi/2 - t", "variable": "t", "breaks": "pi"},
        [
            ({"on": "sphere^n"}, "one sphere"),
            ({"breaks": "3"}, "is pi"),
            ({"profile": "1.5 - t"}, "coefficients"),
            ({"profile": "(pi-t)^2 - 3"}, "coefficients"),
            ({"profile": "10 - t^2"}, "coefficients"),
            ({"profile": "1 - cos(2*t)"}, "fits the period"),
            ({"on": "sphere^9"}, "one sphere"),
            ({"on": "sphere^3 x R"}, "one sphere"),
            ({"breaks": "[pi/7, pi]"}, "simple fractions"),
            (
                {"on": "sphere^7", "profile": "max(1-t/pi*2,0)^3", "breaks": "[pi/2, pi]"},
                "coefficients",
            ),
        ],
    ),
    "turning_bands": (
        WALK | {"result": "(1-t)*exp(-t)", "weight": "1"},
        [
            ({"on": "R^2"}, "1 >="),
            ({"weight": "-1", "result": "(1+t)*exp(-t)"}, ">= 0"),
            ({"result": "(1-2*t)*exp(-t)"}, "in that way"),
            ({"from": ["psd exp(-norm(x-z)) @ R^2"]}, "0 >= 1"),
            ({"from": ["psd exp(-norm(x-z)) @ [0,1]^3"]}, "whole space"),
            ({"from": ["psd exp(-2*norm(x-z)) @ R^3"]}, "the premise is"),
            ({"weight": "1 + 0*t"}, "a constant"),
            ({"profile": "exp(-t*n)"}, "depend on n"),
            (
                {"on": "R^n", "assume": ["n <= 1"], "from": ["psd exp(-norm(x-z))"]},
                "every dimension",
            ),
            ({"result": "where(t == 0, 0.5, (1-t)*exp(-t))"}, "continuous"),
        ],
    ),
    "montee": (
        WALK | {"result": "(1+t)*exp(-t)"},
        [
            ({"on": "R^2"}, "1 >= 2"),
            ({"result": "(1+t)*exp(-t) - 1"}, "far out"),
            ({"result": "(1+2*t)*exp(-t)"}, "in that way"),
        ],
    ),
    "descente": (
        WALK
        | {"from": ["psd (1+norm(x-z))*exp(-norm(x-z)) @ R^3"], "profile": "(1+t)*exp(-t)"}
        | {"on": "R^5", "result": "exp(-t)"},
        [
            ({"on": "R^6"}, "5 >= 6"),
            ({"result": "-exp(-t)"}, "in that way"),
            (WALK | {"result": "where(t == 0, 1, exp(-t)/t)"}, "limit"),
        ],
    ),
    "autoregression": (
        {"on": "Z", "function": "x", "ratio": "-1"},
        [
            ({"on": "R"}, "whole number"),
            ({"ratio": "-1.1"}, "<= 1"),
            ({"ratio": "1.1"}, "<= 1"),
            ({"ratio": "cos(x)"}, "not depend"),
        ],
    ),
    "truncated_power": (
        PLANE | {"scale": "2", "inner": "0.5", "outer": "1.5"},
        [({"inner": "1.1"}, "1 >="), ({"inner": "-1"}, "> 0"), ({"outer": "1.4"}, ">=")],
    ),
    "lag_series": (
        {"on": "Z", "function": "x", "profile": "(-0.5)^t", "variable": "t"}
        | {"reach": "0", "weights": "0"},
        [
            ({"on": "R"}, "whole number"),
            ({"profile": "(-2)^t"}, "decays"),
            ({"profile": "q^t"}, "decays"),
            ({"profile": "(1 + t)*0.5^t"}, "never negative"),
            ({"profile": "where(t == 2, 5, 0.5^t)"}, "powers, exponentials and waves"),
            ({"weights": "[1, 1]"}, "never negative"),
            ({"weights": "t"}, "constants"),
            ({"reach": "-1"}, "whole number"),
            ({"profile": "0.5^t/(1 + t)"}, "powers, exponentials and waves"),
            ({"profile": "(-1)^t*t"}, "decays"),
        ],
    ),
    "cosine_series": (
        {"on": "[0,1]", "function": "x", "gap": "abs(x-z)", "profile": "t^2 - t + 1/6"}
        | {"variable": "t", "breaks": "1"},
        [
            ({"on": "[0,2]"}, ">= 0"),
            ({"gap": "abs(x+z)"}, "gaps"),
            ({"gap": "acos(cos(x-z))"}, "is pi"),
            ({"profile": "t^2 - t + 0.166"}, "coefficients"),
            ({"profile": "t^2 - 0.9*t + 5"}, "coefficients"),
            ({"profile": "where(t == 1, 5, t^2 - t + 1/6)"}, "continuous"),
        ],
    ),
    "dirichlet": (
        {"function": "x", "count": "3", "exponent": "1"},
        [
            ({"count": "2"}, "whole number"),
            ({"count": "2.5", "exponent": "2"}, "whole number"),
            ({"count": "-3"}, ">= 0"),
            ({"exponent": "1.5"}, "whole number"),
        ],
    ),
    "fourier_series": (
        {"on": "Z", "function": "x", "profile": "max(1 - t/2, 0)", "reach": "1"},
        [
            ({"on": "R"}, "whole number"),
            ({"reach": "0"}, "is 0 from 1 on"),
            ({"profile": "where(t < 2, 1 - 0.4*t, 0)"}, "never negative"),
        ],
    ),
}


def apply(name, use):
    use = dict(use)
    domain = parse_domain(use.pop("on", "R"))
    assumptions = parse_assumptions(use.pop("assume", ()))
    dimension = parse_domain(use.pop("claim", str(domain))).dimension
    premises = []
    for text in use.pop("from", []):
        statement, _, own = text.partition(" @ ")
        kind, _, text = statement.partition(" ")
        formula = parse_term(text, declared=LISTS)
        fact = Fact(kind, formula, parse_domain(own) if own else domain, least_dimension(formula))
        premises.append(Lemma(fact, "given", (), ()))
    if "variable" in RULES[name].arguments:
        use.setdefault("variable", "t")
    arguments = {key: parse_term(text, declared={"k1": "kernel"}) for key, text in use.items()}
    lemma = Checker(assumptions, dimension).apply(RULES[name], domain, *premises, **arguments)
    return lemma.fact, assumptions


@pytest.mark.parametrize("kind", ["strict", "variogram"])
def test_only_respelling_and_restricting_keep_every_property(kind):
    premise = {"from": [f"{kind} abs(x-z)"]}
    assert apply("rewrite", premise | {"to": "abs(z-x)"})[0].kind == kind
    for name, rule in RULES.items():
        if "same" in rule.premises and name not in ("rewrite", "restrict"):
            count = len(USES[name][0]["from"])
            with pytest.raises(Refusal, match="right kind"):
                apply(name, USES[name][0] | {"from": premise["from"] * count})


def test_every_rule_has_a_case_and_a_statement():
    assert USES.keys() == RULES.keys()
    assert all(rule.statement for rule in RULES.values())


@pytest.mark.parametrize("name", USES)
def test_a_correct_use_survives_the_falsifier(name):
    fact, assumptions = apply(name, USES[name][0])
    if fact.kind == "cnd":
        assert not looks_indefinite(tree.negate(fact.formula), fact.domain, assumptions, True)
    else:
        falsifier = falsifier_for(Claim(fact.formula, fact.domain, assumptions, property=fact.kind))
        assert falsifier.quick() is None
        assert falsifier.undefined is None


@pytest.mark.parametrize(
    ("name", "change", "condition"),
    [(name, *broken) for name, (_, cases) in USES.items() for broken in cases],
    ids=str,
)
def test_a_rule_refuses_when_a_side_condition_fails(name, change, condition):
    with pytest.raises(Refusal) as refusal:
        apply(name, USES[name][0] | change)
    assert condition in refusal.value.condition


@pytest.mark.parametrize(
    ("name", "domain", "map", "is_allowed"),
    [
        ("restrict", "[0,pi)", None, True),
        ("restrict", "[0,3]", None, True),
        ("restrict", "[0,3.14159265358979323847]", None, False),
        ("coordinate_product", "[0,pi]^n", None, True),
        ("coordinate_sum", "[0,3.14159265358979323847]^2", None, False),
        ("map_inputs", "R x [0,pi]", "x[1]", True),
        ("map_inputs", "[0,1]", "3.14159265358979323847*x", False),
    ],
)
def test_a_fact_that_stops_at_an_irrational_end_never_moves_beyond_it(
    name, domain, map, is_allowed
):
    checker, own = Checker(), parse_domain("[0,pi]")
    given = Lemma(Fact("psd", parse_term("1/2 - abs(x-z)"), parse_domain("[0,1]")), "given", (), ())
    lemma = checker.apply(RULES["in_units"], own, given, unit=tree.PI)
    lemma = checker.apply(RULES["scale"], own, lemma, by=tree.PI)
    arguments = {"map": parse_term(map)} if map else {}
    with nullcontext() if is_allowed else pytest.raises(Refusal, match="exact ends"):
        checker.apply(RULES[name], parse_domain(domain), lemma, **arguments)


def test_a_python_function_of_the_variable_is_not_taken_for_a_constant():
    t = tree.Param("t")
    profile = tree.call("abs", tree.Opaque("phi", float, t, 1))
    profile = tree.multiply(profile, parse_term("0.5^t"))
    arguments = {"function": tree.X, "variable": t, "reach": tree.ZERO, "weights": tree.ZERO}
    with pytest.raises(Refusal, match="takes the variable"):
        Checker().apply(RULES["lag_series"], parse_domain("Z"), profile=profile, **arguments)
