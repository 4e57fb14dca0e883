"""The lecture notes' claims, each put to the test by a small experiment.

>>> import twinlearn
>>> judge(find("impurity-peaks"), twinlearn).verdict
'holds if there are two classes'
"""

from difflib import get_close_matches

from twinlearn.course.claims import assumptions, linear, svm, trees
from twinlearn.course.claims.verdict import SEEDS, Claim, Result, judge

__all__ = ["CLAIMS", "SEEDS", "Claim", "Result", "find", "judge"]

# In the order of the notes.
CLAIMS = sorted(
    (
        value
        for module in (linear, svm, trees, assumptions)
        for value in vars(module).values()
        if isinstance(value, Claim)
    ),
    key=lambda claim: claim.position,
)


def find(name: str) -> Claim:
    """The claim with this name."""
    by_name = {claim.name: claim for claim in CLAIMS}
    wanted = name.lower().replace("_", "-")
    if wanted in by_name:
        return by_name[wanted]
    near = [known for known in by_name if wanted in known] or get_close_matches(wanted, by_name)
    hint = f" Did you mean {' or '.join(near[:3])}?" if near else ""
    raise ValueError(f"No claim is called {name!r}.{hint} `twinlearn claims --list` names them.")
