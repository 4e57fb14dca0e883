"""Put the lecture notes' claims to the test."""

from argparse import ArgumentParser, Namespace
from textwrap import fill

from twinlearn.core.twins import PACKAGES, default_twin, load_twin
from twinlearn.course.claims import CLAIMS, SEEDS, Claim, Result, find, judge


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help="one claim, with its measurements; with none, every claim's verdict",
    )
    parser.add_argument(
        "--seeds",
        type=int,
        default=SEEDS,
        metavar="N",
        help="how many times to repeat each experiment (default: %(default)s)",
    )
    parser.add_argument(
        "--twin", choices=list(PACKAGES), help="default: fast if numpy is installed"
    )
    parser.add_argument("--list", action="store_true", help="name the claims and run nothing")


def run(args: Namespace) -> int:
    claims = CLAIMS if args.name is None else [find(args.name)]
    if args.list:
        print(*map(_row, claims), sep="\n")
        return 0
    twin = load_twin(args.twin or default_twin())
    for claim in claims:
        result = judge(claim, twin, args.seeds)
        print(_report(result) if args.name else f"{_row(claim)}\n{'':26}→ {result.verdict}")
    if not args.name:
        print("\n`twinlearn claims NAME` shows the measurements behind a verdict.")
    return 0


def _row(claim: Claim) -> str:
    return f"{claim.name:<16}{claim.lines:<10}{claim.statement}"


def _report(result: Result) -> str:
    claim = result.claim
    width = max(len(figure.name) for each in result.evidence for figure in each.figures)
    lines = [f"{claim.lines}: {claim.statement}", fill(claim.method, 100)]
    for each in result.evidence:
        lines += ["", f"When {each.condition}, it held in {each.held} of {each.seeds} runs."]
        for name, mean, low, high in each.figures:
            spread = f"  ({low:.3g} to {high:.3g})" if f"{low:.3g}" != f"{high:.3g}" else ""
            lines.append(f"  {name:<{width}}  {mean:9.3g}{spread}")
    return "\n".join([*lines, "", f"Verdict: {result.verdict}."])
