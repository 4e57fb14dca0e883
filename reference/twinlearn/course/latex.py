"""The chapters' LaTeX as plain text, for a terminal."""

import re
import unicodedata

_GREEK = (
    "alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ kappa κ lambda λ "
    "mu μ nu ν xi ξ pi π rho ρ sigma σ tau τ phi φ varphi φ chi χ psi ψ omega ω Gamma Γ Delta Δ "
    "Theta Θ Lambda Λ Sigma Σ Phi Φ Omega Ω "
)
_SIGNS = (
    "sum Σ prod Π int ∫ nabla ∇ partial ∂ infty ∞ le ≤ leq ≤ ge ≥ geq ≥ lt < gt > ne ≠ neq ≠ "
    "approx ≈ sim ~ propto ∝ equiv ≡ pm ± times × cdot · oplus ⊕ in ∈ notin ∉ cup ∪ cap ∩ "
    "subset ⊂ subseteq ⊆ setminus ∖ to → rightarrow → leftarrow ← Rightarrow ⇒ implies ⇒ iff ⇔ "
    "mapsto ↦ mid | lvert | rvert | lVert ‖ rVert ‖ | ‖ langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ "
    "lceil ⌈ rceil ⌉ lbrace { rbrace } { { } } % % # # dots … ldots … cdots … top T ell ℓ ast *"
)
_PAIRS = (_GREEK + _SIGNS).split()
_SYMBOLS = {"\\" + name: symbol for name, symbol in zip(_PAIRS[::2], _PAIRS[1::2])}
_SYMBOLS |= {"\\\\": ";  ", r"\quad": "\t", r"\qquad": "\t", "&": ", ", "-": "−"}
_SYMBOLS |= dict.fromkeys([r"\,", r"\;", "\\ "], " ")
_FUNCTIONS = "ln|log|exp|sin|cos|tan|min|max|arg|det|Pr"
_SYMBOLS |= {rf"\{name}": f" {name}" for name in _FUNCTIONS.split("|")}
_LAYOUT = re.compile(r"\\(left|right|[bB]igg?[lr]?|displaystyle|limits|!)")
_FONTS = {r"\mathrm", r"\mathbf", r"\mathbb", r"\mathcal", r"\operatorname"}
_ACCENTS = {r"\hat": "\u0302", r"\tilde": "\u0303", r"\bar": "\u0304"}
_SCRIPTS = {
    "_": dict(zip("0123456789+−=()aehijklmnprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₚᵣₛₜᵤᵥₓ")),
    "^": dict(zip("0123456789+−=()dhijkmnptyzKT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵈʰⁱʲᵏᵐⁿᵖᵗʸᶻᴷᵀ")),
}
_TOKEN = re.compile(r"\\(?:text|begin|end)\{[^{}]*\}|\\[a-zA-Z]+|\\.|.")
_ENVIRONMENTS = {r"\begin{cases}": "{ ", r"\end{cases}": " }"}


def to_text(latex: str) -> str:
    r"""A formula on one line. A command that is not known here stays as it was written.

    >>> to_text(r"\phi(z) = \frac{1}{1 + e^{-z}}")
    'φ(z) = 1 / (1 + e⁻ᶻ)'
    """
    text = _group(_TOKEN.findall(" ".join(latex.split())))
    text = re.sub(rf"(?<=−) (?={_FUNCTIONS})|(?<=[(\[⌊⌈⟨∇]) +| +(?=[)\]⌋⌉⟩,;])", "", text)
    text = re.sub(r" *\t *", "    ", re.sub(r" +", " ", text))
    return unicodedata.normalize("NFC", text.strip())


def _group(tokens: list[str]) -> str:
    """The text up to the closing brace. This and the functions below use up the tokens."""
    text = ""
    while tokens and (token := tokens.pop(0)) != "}":
        if token in (r"\lvert", r"\lVert") and tokens[0] == " ":
            tokens.pop(0)
        elif token in (r"\rvert", r"\rVert"):
            text = text.rstrip()
        text += _expand(token, tokens, text)
    return text


def _argument(tokens: list[str]) -> str:
    while tokens[0] == " ":
        tokens.pop(0)
    return _expand(tokens.pop(0), tokens).strip()


def _expand(token: str, tokens: list[str], before: str = "") -> str:
    if token == "{":
        return _group(tokens)
    if token in _SCRIPTS:
        return _script(token, _argument(tokens))
    if token in (r"\frac", r"\tfrac", r"\dfrac"):
        fraction = f"{_bracketed(_argument(tokens))} / {_bracketed(_argument(tokens))}"
        is_argument = re.search(rf"(?:{_FUNCTIONS})₂? *$", before)  # ln a / b would be misread.
        return f"({fraction})" if is_argument or _factor_follows(tokens) else fraction
    if token == r"\sqrt":
        return "√" + _bracketed(_argument(tokens))
    if token in _FONTS:
        return _argument(tokens)
    if token in _ACCENTS:
        return _argument(tokens) + _ACCENTS[token]
    if token.startswith(r"\text{"):
        return token.removeprefix(r"\text{").removesuffix("}")
    if token.startswith((r"\begin{", r"\end{")):
        return _ENVIRONMENTS.get(token, "")
    return "" if _LAYOUT.fullmatch(token) else _SYMBOLS.get(token, token)


def _script(mark: str, text: str) -> str:
    """Small letters where Unicode has them all, and otherwise the mark that LaTeX uses."""
    small, letters = _SCRIPTS[mark], text.replace(" ", "")
    if all(letter in small for letter in letters):
        return "".join(small[letter] for letter in letters)
    return mark + (text if len(text) == 1 else f"({text})")


def _bracketed(text: str) -> str:
    """Brackets, unless the text is one term: it has no space or sign outside its own."""
    outside, count = text, 1
    while count:
        outside, count = re.subn(r"\([^()]*\)|‖[^‖]*‖|\|[^|]*\|", "x", outside)
    return f"({text})" if re.search(r"[ +−/]|^\d+[^\W\d]", outside) else text


def _factor_follows(tokens: list[str]) -> bool:
    """Whether a fraction multiplies what comes next, so that 1 / n Σx would be misread."""
    following = next((token for token in tokens if token not in (" ", r"\,", r"\;")), "}")
    return not re.fullmatch(r"[])},.=+&-]|\\(\\|right|q?quad|[lg](e|eq|t)|end\{.*)", following)
