"""Plants small bugs in both twins' mathematics, one at a time, and counts those that are caught."""

import argparse
import gc
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.mutation import trial
from tests.mutation.mutants import Equivalents, maths_paths, mutants_of
from tests.sources import ROOT

TARGET = 0.95
COPIED = ("reference", "fast", "tests", "docs")


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse():
    parser = argparse.ArgumentParser(prog="make mutate ARGS=", description=__doc__)
    parser.add_argument("--sample", type=positive, default=300, help="mutants to try (300)")
    parser.add_argument("--seed", type=int, default=0, help="which sample to draw (0)")
    parser.add_argument("--only", default="", help="only paths with one of these, as in svm,fast/")
    parser.add_argument("--workers", type=positive, default=os.cpu_count(), help="(one a core)")
    return parser.parse_args()


def copy_tree(root):
    for folder in COPIED:
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", root)


def draw(root, args):
    paths = [p for p in maths_paths(root) if any(part in p for part in args.only.split(","))]
    mutants = [mutant for path in paths for mutant in mutants_of(root, path)]
    if not mutants:
        raise RuntimeError(f"No mathematics has {args.only!r} in its path. Try --only tree,fast/.")
    sample = random.Random(args.seed).sample(mutants, min(args.sample, len(mutants)))
    print(f"Trying {len(sample)} of {len(mutants):,} mutants. First, the tests with none.")
    return sorted(sample, key=lambda mutant: (mutant.path, mutant.line))


def run(root, args):
    """Prints the survivors and the score, and returns whether the score is on target."""
    sample, equivalents = draw(root, args), Equivalents(root)
    for entry in equivalents.stale():
        print(f"No longer in the source, so take it out of equivalent.toml: {entry}")
    trial.enter(root)
    found = trial.survey(root)
    print(f"{len(found.seconds):,} tests pass with no bug planted, all on the copy in {root}.\n")
    gc.freeze()  # Or every fork would walk, and so copy, all that is loaded by now.
    fates = Counter()
    for mutant, fate in trial.verdicts(sample, found, args.workers):
        if fate == trial.SURVIVED and mutant in equivalents:
            fate = "equivalent"
        elif fate == trial.SURVIVED:
            print(mutant, flush=True)
        fates[fate] += 1
    print("\n" + ", ".join(f"{count} {fate}" for fate, count in fates.most_common()) + ".")
    tried = len(sample) - fates["equivalent"]
    caught = tried - fates[trial.SURVIVED]
    share = caught / tried if tried else 1.0
    print(f"Caught {caught} of {tried} non-equivalent mutants: {share:.1%} (target {TARGET:.0%}).")
    return share >= TARGET


def main():
    args = parse()
    # Before numpy loads: a fork keeps no threads, and a timer counts the CPU time of them all.
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory(prefix="twinlearn-mutation-") as folder:
        root = Path(folder).resolve()
        copy_tree(root)
        try:
            return 0 if run(root, args) else 1
        except RuntimeError as error:
            return str(error)


if __name__ == "__main__":
    sys.exit(main())
