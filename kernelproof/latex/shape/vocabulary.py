"""The commands, characters and words that the reader knows. Any other is refused."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _meaning(meanings: dict[str, str]) -> dict[str, str]:
    return {word: meant for meant, words in meanings.items() for word in words.split()}


GREEK = _words(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "varepsilon vartheta varkappa varrho varsigma varphi"
)

# Commands that stand for one symbol. A bar that is known to open or close is marked by a bracket.
SYMBOLS = _meaning(
    {
        "·": "cdot cdotp centerdot bullet",
        "×": "times",
        "*": "ast star",
        "/": "slash",
        "'": "prime",
        "⊤": "top intercal T transpose",
        "∧": "wedge land",
        "∨": "vee lor",
        "=": "coloneqq coloneq triangleq equiv defeq eqdef doteq",
        "!=": "ne neq",
        "<": "lt",
        ">": "gt",
        "<=": "le leq leqslant leqq",
        ">=": "ge geq geqslant geqq",
        "∈": "in",
        "→": "to rightarrow",
        "⪰": "succeq succcurlyeq",
        "≻": "succ",
        "∞": "infty",
        "…": "dots ldots cdots dotsc",
        "[": "lbrack",
        "]": "rbrack",
        r"\{": "{ lbrace",
        r"\}": "} rbrace",
        "⟨": "langle",
        "⟩": "rangle",
        "⌊": "lfloor",
        "⌋": "rfloor",
        "⌈": "lceil",
        "⌉": "rceil",
        "|": "vert mid",
        "(|": "lvert",
        "|)": "rvert",
        "‖": "| Vert parallel",
        "(‖": "lVert",
        "‖)": "rVert",
        "∑": "sum",
        "∏": "prod",
        "quad": "quad qquad hfill",
        "newline": "\\ cr newline",
        ":": "colon",
    }
)
CHARACTERS = {
    **{character: character for character in "+-*/=<>()[]|,;:.!'&·×⊤∧∨∈∞…⟨⟩⌊⌋⌈⌉‖∑∏"},
    **_meaning({"-": "− – ‐", "·": "⋅ • ∙", "*": "∗", "'": "′ ’", "‖": "∥", "/": "⁄ ∕", "|": "∣"}),
    **_meaning({"<=": "≤ ⩽", ">=": "≥ ⩾", "!=": "≠", "=": "≔ ≡ ≜", "⟨": "\u2329", "⟩": "\u232a"}),
    **_meaning({"⟨": "\u3008", "⟩": "\u3009"}),
}
INVISIBLE = "\u200b\u2060\u2061\u2062\ufeff"
RELATIONS = ("=", "!=", "<", "<=", ">", ">=")
MEMBERSHIPS = ("∈", "⪰", "≻")  # what follows one is a set, or 0 for a matrix
CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "(|": "|)", "(‖": "‖)"}

OPENING_SIZES = _words("left mleft bigl Bigl biggl Biggl")
CLOSING_SIZES = _words("right mright bigr Bigr biggr Biggr")
SPACES = _words(", ; : > thinspace medspace thickspace enspace space") | {" ", "\n"}
NOISE = _words(
    "! / ' ` big Big bigg Bigg bigm Bigm middle displaystyle textstyle scriptstyle "
    "scriptscriptstyle limits nolimits nonumber notag negthinspace allowbreak small large Large "
    "normalsize mathstrut mathop mathord mathbin mathrel mathopen mathclose boxed ensuremath smash"
)
NOISE_WITH_ARGUMENT = _words("label tag color textcolor hspace vspace phantom vphantom hphantom")
DEFINITIONS = _words("def gdef edef let newcommand renewcommand providecommand DeclareMathOperator")

FONTS = _meaning(
    {
        "bold": "mathbf boldsymbol bm pmb bold symbf mathbfit vec overrightarrow underline",
        "upright": "mathrm mathsf mathtt mathit operatorname",
        "blackboard": "mathbb mathds mathbbm Bbb",
        "script": "mathcal mathscr mathfrak",
        "text": "text textrm textnormal textit textsf texttt textup textsc mbox hbox emph",
        "bold text": "textbf",
    }
)
FONT_SWITCHES = _meaning({"bold": "bf boldmath", "upright": "rm sf tt it", "script": "cal"})
ACCENTS = _meaning({"hat": "hat widehat", "tilde": "tilde widetilde", "bar": "bar overline"})
FRACTIONS = _meaning(
    {"frac": "frac dfrac tfrac cfrac nicefrac sfrac", "binom": "binom dbinom tbinom"}
)
FENCES = {"abs": "(|", "norm": "(‖"}  # commands of the physics package

WRAPPERS = _words(
    "equation displaymath math align aligned alignat alignedat gather gathered split multline "
    "multlined eqnarray flalign subequations"
)
CASES = _words("cases dcases")
GRIDS = _words("array matrix pmatrix bmatrix smallmatrix")
WITH_LAYOUT = _words("array alignat alignedat")

# Functions of the plain language are known by their own names too.
FUNCTION_NAMES = _meaning(
    {
        "asinh": "arsinh arcsinh",
        "acosh": "arcosh arccosh",
        "atanh": "artanh arctanh",
        "exp": "Exp",
        "erf": "Erf",
        "relu": "ReLU",
    }
)
RECIPROCALS = _meaning(
    {"cos": "sec", "sin": "csc", "tan": "cot", "cosh": "sech", "sinh": "csch", "tanh": "coth"}
)
INVERTIBLE = _words("sin cos tan sinh cosh tanh")

CONNECTIVES = _meaning(
    {
        "if": "if when whenever",
        "for": "for",
        "otherwise": "otherwise else elsewhere",
        "where": "where with here",
        "all": "all any every",
        "and": "and",
        "or": "or",
        "not": "not",
    }
)
# Short runs of letters that are more likely a word than a product.
SHORT_WORDS = _words("is in of on to the let Let tr Tr lg sh ch th tg det Re Im dx dy dt ds du dz")
