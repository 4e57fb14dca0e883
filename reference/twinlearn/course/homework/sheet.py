"""The exercise file: the reference's signatures, citations and examples, without the bodies."""

import inspect
import re
import textwrap

from twinlearn.course.homework.exercise import Exercise, Homework

WIDTH = 100
TOPIC_LINE = re.compile(r"""^HOMEWORK\s*=\s*["']([^"'\n]*)["']""", re.M)
INSTRUCTIONS = """\
Replace each `raise NotImplementedError` with your own code, and mark your work with
`twinlearn check FILE`. `twinlearn show 2.3` prints Eq. 2.3, and likewise any other.

You may add functions and imports, and use numpy, but keep everything in this one file.
Calls to twinlearn itself fail."""
EXTREMES = "It must also work where exp would overflow, or a probability would round to 0."


def exercise_file(topic: str, homework: Homework) -> str:
    """The source of a file for a student to fill in."""
    title = f"Homework for chapter {homework.chapter}: {homework.title}."
    about = "\n\n".join([title, INSTRUCTIONS, textwrap.fill(homework.conventions, WIDTH)])
    parts = [
        f'"""{about}\n"""',
        "import math\nfrom math import exp, log, log2, sqrt"
        + "\nfrom typing import NamedTuple" * bool(homework.records),
        f'HOMEWORK = "{topic}"  # Tells the checker which exercises these are.',
        f"Vector = list[float]\nMatrix = list[Vector]\n{homework.constants}".rstrip(),
    ]
    records = [inspect.getsource(record).rstrip() for record in homework.records]
    return "\n\n\n".join(["\n\n".join(parts), *records, *map(stub, homework.exercises)]) + "\n"


def stub(exercise: Exercise) -> str:
    """One function, with its docstring and no body."""
    prose, prompt, examples = (inspect.getdoc(exercise.function) or "").partition(">>>")
    notes = f"{exercise.note} {EXTREMES if exercise.extremes else ''}".strip()
    paragraphs = [prose.strip(), textwrap.fill(notes, WIDTH - 4), prompt + examples]
    docstring = "\n\n".join(filter(None, paragraphs))
    body = f'"""{docstring}\n"""\nraise NotImplementedError'
    return f"def {heading(exercise)}:\n{textwrap.indent(body, '    ')}"


def heading(exercise: Exercise) -> str:
    """The signature, without the optional parameters that the checker never passes."""
    signature = inspect.signature(exercise.function)
    used = list(signature.parameters.values())[: len(exercise.cases()[0].args)]
    parameters = [
        f"{p.name}: {type_name(p.annotation)}" + f" = {p.default!r}" * (p.default is not p.empty)
        for p in used
    ]
    return f"{exercise.name}({', '.join(parameters)}) -> {type_name(signature.return_annotation)}"


def type_name(annotation: object) -> str:
    """A type in names that the file knows."""
    name = re.sub(r"twinlearn\.\w+\.", "", inspect.formatannotation(annotation))
    name = re.sub(r"collections\.abc\.(Sequence|Iterable)", "list", name)
    return name.replace("list[float]", "Vector").replace("list[Vector]", "Matrix")
