"""What a run of Latin letters is: a function, a connective, a name or a product."""

from kernelproof.formula import names
from kernelproof.latex.shape import vocabulary as known

_LONGEST_PRODUCT = 3


def word_kind(word: str, font: str, following: str) -> tuple[str, str]:
    """The kind of token, or "letters" for one token each; and the text.

    `following` is "(" if a bracket comes next.
    """
    is_whole = "upright" in font or "text" in font or "_" in word
    if word in known.GREEK and not (is_whole and following):
        # \mu, \nu and \xi without their backslash look like products.
        return ("letter" if len(word) > _LONGEST_PRODUCT or word == "pi" else "prose"), word
    if word.lower() in known.CONNECTIVES and not (word == "where" and following and not is_whole):
        return "connective", known.CONNECTIVES[word.lower()]
    if word in known.FUNCTION_NAMES or word in known.RECIPROCALS:
        return "function", known.FUNCTION_NAMES.get(word, word)
    if names.is_function(word) and word != "where":
        return "function", names.function_name(word)
    if word == "zero":
        return "number", "0"
    if len(word) == 1:
        return "letters", word
    if word in known.SHORT_WORDS:
        return "prose", word
    if is_whole:
        return "name", word
    is_word = len(word) + bool(following) > _LONGEST_PRODUCT or "ln" in word
    return ("prose" if is_word else "letters"), word
