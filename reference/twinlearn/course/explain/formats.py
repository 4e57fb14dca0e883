"""Working as text, Markdown or LaTeX. Steps are written in Unicode, and translated from that."""

import re
import shlex
import unicodedata

from twinlearn.course.explain.working import Working

SYMBOLS = {
    "−": "-",
    "·": r"\cdot ",
    "×": r"\times ",
    "→": r"\to ",
    "≠": r"\ne ",
    "|": r"\vert ",
    "‖": r"\Vert ",
    "√": r"\surd ",
    "∇": r"\nabla ",
    "∂": r"\partial ",
    "Σ": r"\sum ",
    "ŷ": r"\hat{y}",
    "θ": r"\theta ",
    "μ": r"\mu ",
    "ξ": r"\xi ",
    "π": r"\pi ",
    "σ": r"\sigma ",
    "φ": r"\phi ",
}
TEXT_IN_LATEX = {character: rf"\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def as_text(working: Working) -> str:
    """Three columns: the equation, what the step is, and its working."""
    width = max(len(step.about) for step in working.steps)
    lines = [f"{number:<10} {about:<{width}}  {maths}" for number, about, maths in working.steps]
    return "\n".join([working.title, shlex.join(working.arguments), "", *lines])


def as_markdown(working: Working) -> str:
    """A table, with the working between dollar signs."""
    rows = [
        f"| {number} | {markdown_text(about)} | ${latex_maths(maths)}$ |"
        for number, about, maths in working.steps
    ]
    command = f"    {shlex.join(working.arguments)}"
    head = ["| Equation | Step | Working |", "|---|---|---|"]
    return "\n".join([f"**{working.title}**", "", command, "", *head, *rows])


def as_latex(working: Working) -> str:
    """A list that needs no package, and can break across lines and pages."""
    items = [
        rf"\item[{number.replace(' ', '~')}] {latex_text(about)}: ${latex_maths(maths)}$"
        for number, about, maths in working.steps
    ]
    head = [f"% {shlex.join(working.arguments)}", rf"\noindent\textbf{{{working.title}}}"]
    return "\n".join([*head, r"\begin{description}", *items, r"\end{description}"])


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>|$&~!#@:]", r"\\\g<0>", text)


def latex_text(text: str) -> str:
    """Text that LaTeX shows as it is."""
    return text.translate(str.maketrans(TEXT_IN_LATEX))


def latex_maths(maths: str) -> str:
    r"""A step's working in LaTeX's notation.

    >>> print(latex_maths("w₀ = −(3/4)² + exp(1)"))
    w_{0} = -(\frac{3}{4})^{2} + \mathrm{exp}(1)
    """
    maths = re.sub(r"[A-Za-z]{2,}", r"\\mathrm{\g<0>}", maths)
    maths = re.sub(r"\^\(([^()]*)\)", r"^{\1}", maths)
    maths = re.sub(r"([0-9]+)/([0-9]+)", r"\\frac{\1}{\2}", maths)
    for mark, script in {"_": "[₀-₉]+", "^": "[⁰¹²³⁴-⁹⁻ᵀ]+"}.items():
        maths = re.sub(f"({script})", mark + r"{\1}", maths)
    maths = unicodedata.normalize("NFKC", maths)  # This brings scripts down to the line.
    return maths.translate(str.maketrans(SYMBOLS)).strip()


FORMATS = {"text": as_text, "markdown": as_markdown, "latex": as_latex}
