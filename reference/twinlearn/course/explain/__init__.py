"""Small examples worked line by line. Every value comes from the reference's own functions."""

from twinlearn.core.checks import check_choice
from twinlearn.course.explain import bayes_topics, counting_topics, geometry_topics, linear_topics
from twinlearn.course.explain.formats import FORMATS
from twinlearn.course.explain.options import Topic
from twinlearn.course.explain.working import Step, Working

__all__ = ["FORMATS", "TOPICS", "Step", "Working", "explain"]

TOPICS = {
    **linear_topics.TOPICS,
    **geometry_topics.TOPICS,
    **bayes_topics.TOPICS,
    **counting_topics.TOPICS,
}


def explain(name: str, /, **given: str) -> Working:
    """Work a topic on the options given, as they would be typed, or else on its example.

    >>> explain("split", left="20,40", right="20,0").steps[-1].maths
    'IG = 1/2 − (3/4)(4/9) − (1/4)(0) = 1/6'
    """
    check_choice("topic", name, TOPICS)
    topic = TOPICS[name]
    texts = complete(topic, given)
    values: dict[str, object] = dict.fromkeys(option.name for option in topic.options)
    arguments = ["twinlearn", "explain", name]
    for option in topic.options:
        if option.name in texts:
            try:
                values[option.name] = option.read(texts[option.name])
            except ValueError as error:
                raise ValueError(f"--{option.name}: {error}.") from None
            arguments += [f"--{option.name}", " ".join(texts[option.name].split())]
    try:
        return Working(topic.title, arguments, list(topic.work(**values)))
    except (OverflowError, ZeroDivisionError):
        raise ValueError("A step overflows: use numbers of a more ordinary size.") from None


def complete(topic: Topic, given: dict[str, str]) -> dict[str, str]:
    """The options with defaults filled in. The example's data is never mixed with the user's."""
    for name in given:
        check_choice("An option", name, [option.name for option in topic.options])
    if given.keys().isdisjoint(topic.data):
        given = {**topic.data, **topic.rest, **given}
    missing = [f"--{o.name}" for o in topic.options if o.default is None and o.name not in given]
    if missing:
        raise ValueError(f"With your own numbers, give {' and '.join(missing)} too.")
    return {o.name: o.default for o in topic.options if o.default} | given
