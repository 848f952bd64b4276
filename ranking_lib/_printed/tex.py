"""Cut TeX into tokens, statements and sides."""

import re
from collections.abc import Collection, Iterator

Tokens = tuple[str, ...]

LONGEST = 4000  # characters

SPACE = r"\,"  # The one space that has a meaning: q(r) is a call, and q\,(r) a product.
TIMES = r"\cdot"
ROW = r"\\"
AT = r"\left."  # as in \left. f \right|_{t=0}
CASES = r"\begin{cases}"
ONE = r"\mathbf 1"
EQUALS = ("=", r"\approx")
BOUNDS = ("<", ">", r"\le", r"\ge")
RELATIONS = (*EQUALS, *BOUNDS, r"\ne", r"\in", r"\sim", r"\propto")
BRACKETS = {
    **{"(": ")", "[": "]", "{": "}", r"\{": r"\}", CASES: r"\end{cases}"},
    **{r"\lvert": r"\rvert", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", AT: r"\rvert"},
}

_LAYOUT = (
    r"\\text\{\[paper[^}]*\}|\\(?:begin|end)\{(?:aligned|gathered|split|align\*?|equation\*?)\}"
    r"|(?<=\\\\)\[\w+\]|\$|\\[][()!]|(?<![_^])\{\}"
    r"|\\(?:left|right|[bB]igg?[lr]?|(?:no)?limits|displaystyle|textstyle)(?![a-zA-Z.])"
)
_UPRIGHT = r"\\(?:text|mathrm|operatorname\*?)\s*\{([^{}]*)\}|\\(?:mathrm|rm)\s+(\w+)"
_TOKEN = re.compile(
    rf"{_LAYOUT}|(?P<token>{_UPRIGHT}|(\\math[a-z]+)\s*(?:\s(\w)|\{{(\w)\}})"
    r"|\\(?:begin|end)\{\w*\}|\\left\.|\\[a-zA-Z]+|\\.|\S)",
    re.DOTALL,
)
_SYNONYMS = {
    **dict.fromkeys([r"\;", r"\:", "\\ ", "\\\n", "~"], SPACE),
    **dict.fromkeys([r"\times", "*", "·", "×"], TIMES),
    **dict.fromkeys([r"\tfrac", r"\dfrac", r"\cfrac"], r"\frac"),
    **dict.fromkeys([r"\mathbb 1", r"\mathbbm 1", r"\mathds 1", r"\mathbb I"], ONE),
    **{r"\tbinom": r"\binom", r"\dbinom": r"\binom", r"\quad": r"\qquad", r"\vert": "|", "−": "-"},
    **{r"\leq": r"\le", r"\geq": r"\ge", r"\neq": r"\ne", r"\lt": "<", r"\gt": ">"},
}
_GREEK = re.compile(
    r"(?<![\\a-zA-Z])(?=(?i:(?:var)?(?:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa"
    r"|lambda|mu|nu|xi|pi|rho|sigma|tau|upsilon|phi|chi|psi|omega)|ell)(?![a-zA-Z]))"
)
# Slips that would otherwise be read as some other formula.
_SLIPS = {
    r"(?:[_^]|\\sqrt)\s*\d\.?\d": "TeX takes only the first digit here, so put braces round it",
    r"\d[eE][-+]?\d": r"write a power of ten as 10^{-5}, or a multiple of e as 2\,e",
    r"\d(?:\\[,;: ]|~)\d{3}": r"write a number without spaces, and a product with \cdot",
    r"(?<![_^\w])\d+\s*\\[dt]?frac\s*(?:\d\d|\{\d+\}\{\d+\})": r"write + or \cdot after the number",
    r"\\q?quad\s*\([\d.]+\)": "leave out the equation's number",
    r"[-+]\s*\\\\[\s&]*[-+]": "write a sign only once at the break of a line",
    r"(?<![\\a-zA-Z])(?:exp|ln|log|sqrt|sin|cos|tan|max|min)\(": "this function needs a backslash",
}


class Token(str):
    """A token that knows where it stands. Equal tokens are equal wherever they stand."""

    source: str
    place: int


class Unreadable(ValueError):
    """The TeX cannot be read. `place` counts the characters that come before the fault."""

    def __init__(self, reason: str, source: str = "", place: int = 0) -> None:
        super().__init__(f"The TeX cannot be read: {reason}{pointer(source, place)}")
        self.source, self.place = source, place


def position(token: str) -> tuple[str, int]:
    """The TeX that a token came from, and its place there."""
    return getattr(token, "source", ""), getattr(token, "place", 0)


def pointer(source: str, place: int) -> str:
    """The end of a message: the TeX round a place, with a caret beneath."""
    start = max(place - 45, 0)
    excerpt = re.sub(r"\s", " ", source[start : place + 25])
    return source and f", at character {place + 1}:\n  {excerpt}\n  {' ' * (place - start)}^"


def tokens(source: str) -> Tokens:
    """The tokens that bear on the value. Braces round a single token do not."""
    if len(source) > LONGEST:
        raise Unreadable(f"it is too long, with over {LONGEST:,} characters")
    found: list[str] = []
    for match in _TOKEN.finditer(source):
        in_cases = match[0] == "&" and found.count(CASES) > found.count(BRACKETS[CASES])
        if not match["token"] or (match[0] == "&" and not in_cases):
            continue
        token = Token(_spelling(match, found))
        token.source, token.place = source, match.start()
        if token == "}" and found[-2:-1] == ["{"]:
            del found[-2]
        else:
            found.append(token)
    return tuple(found)


def _spelling(match: re.Match[str], before: list[str]) -> str:
    """One spelling for all that mean the same. A bar becomes an opening or a closing one."""
    text, word, bare_word, font, letter, braced_letter = match.groups()
    if word or bare_word:
        return rf"\mathrm{{{' '.join((word or bare_word).split())}}}"
    text = f"{font} {letter or braced_letter}" if font else text
    text = _SYNONYMS.get(text, text)
    if text != "|":
        return text
    if size := re.search(
        r"\\(?:(left|[bB]igg?l)|right|[bB]igg?r)\s*$", match.string[: match.start()]
    ):
        return r"\lvert" if size[1] else r"\rvert"
    is_open = before.count(r"\lvert") + before.count(AT) > before.count(r"\rvert")
    return r"\rvert" if is_open and before[-1] not in (*BRACKETS, "+", "-", TIMES) else r"\lvert"


def refuse_slips(source: str) -> None:
    """Refuse TeX whose writer probably meant something other than what it says."""
    for pattern, remedy in _SLIPS.items():
        if slip := re.search(pattern, source):
            raise Unreadable(f"{slip[0]} is ambiguous: {remedy}", source, slip.start())


def name(key: str) -> Tokens:
    """The tokens of a symbol that an author names. A Greek letter needs no backslash."""
    return tokens(_GREEK.sub(r"\\", key))


def is_letter(token: str) -> bool:
    """Whether a token is a Latin or a Greek letter."""
    return token.isalpha() or bool(token[0] == "\\" and _GREEK.match(token[1:]))


def keyword(symbol: Tokens) -> str:
    """A symbol's name in Python, by which an author's function can ask for it."""
    return re.sub(r"\\mathrm|[\\{}]", "", "".join(symbol))


def written(some: Tokens) -> str:
    """Tokens as TeX again, for a message."""
    return re.sub(r" (?![a-zA-Z])|(?<![a-zA-Z]) ", "", " ".join(trimmed(some)))


def trimmed(some: Tokens) -> Tokens:
    """Without the spaces round it and the punctuation after it."""
    while some and some[0] in (SPACE, ROW):
        some = some[1:]
    while some and some[-1] in (SPACE, ROW, ",", ".", ";"):
        some = some[:-1]
    return some


def outermost(some: Tokens) -> Iterator[tuple[int, str]]:
    """Each token that no bracket encloses, with its place. The outermost brackets count too."""
    depth = 0
    for place, token in enumerate(some):
        depth -= token in BRACKETS.values()
        if depth == 0:
            yield place, token
        depth += token in BRACKETS


def split(some: Tokens, marks: Collection[str]) -> tuple[list[Tokens], list[str]]:
    """The pieces between the outermost `marks`, and those marks."""
    cuts = [place for place, token in outermost(some) if token in marks]
    ends = zip([-1, *cuts], [*cuts, len(some)], strict=True)
    return [trimmed(some[start + 1 : stop]) for start, stop in ends], [some[cut] for cut in cuts]


def clauses(tex: str) -> list[Tokens]:
    """The parts of a display that stand apart. One may run over several rows."""
    joined: list[Tokens] = []
    for row in split(tokens(tex), [ROW])[0]:
        first, *others = split(row, [r"\qquad"])[0]
        if not first and others:  # an indented row
            first, *others = others
        sides, relations = split(first, RELATIONS)
        if joined and not (relations and sides[0]):
            joined[-1] += (SPACE, *first)
        else:
            joined.append(first)
        joined += filter(None, others)
    return joined


def statements(tex: str) -> list[list[Tokens]]:
    """The sides of each equality in a display, or of the bound that opens it.

    A bound that comes later is a condition, and no statement.
    """
    joined = clauses(tex)
    found = [split(one, EQUALS)[0] for one in joined]
    if len(found[0]) == 1:
        found[0] = split(joined[0], BOUNDS)[0]
    return [sides for sides in found if len(sides) > 1]
