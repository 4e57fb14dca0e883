"""The benchmark's table, its summary and its chart."""

from statistics import geometric_mean

HEADS = (
    "Model",
    "Work",
    "Input",
    "Fast",
    "scikit-learn",
    "Ratio",
    "Reference",
    "Ratio",
    "Peak",
    "",
)
WIDTHS = (-38, -13, -24, 8, 12, 6, 9, 6, 7, -1)


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995 or unit == "µs":
            return f"{seconds / size:.3g} {unit}"


def times(ratio):
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.1f}×" if ratio < 100 else f"{ratio:,.0f}×"


def verdict(row):
    if row.target:
        return f"target {row.target:g}×: " + ("met" if row.ratio >= row.target else "MISSED")
    return "" if row.ratio >= 1 else "slower, row by row" if row.row_by_row else "SLOWER"


def cells(row):
    reference = (
        (duration(row.reference), times(row.reference / row.fast)) if row.reference else ("", "")
    )
    peak = "" if row.peak_mb is None else f"{row.peak_mb:.0f} MB"
    against_peer = duration(row.fast), duration(row.peer), times(row.ratio)
    return row.model, row.work, row.data, *against_peer, *reference, peak, verdict(row)


def line(texts):
    padded = (text.rjust(w) if w > 0 else text.ljust(-w) for text, w in zip(texts, WIDTHS))
    return "  ".join(padded).rstrip()


def means(rows):
    """Geometric means by name."""
    rows = [row for row in rows if row.counted]
    large = [row for row in rows if not row.small]
    batch = [row for row in large if row.work != "one row"]
    ratios = {
        "scikit-learn, all rows": [row.ratio for row in rows],
        "scikit-learn, without iris-sized inputs": [row.ratio for row in large],
        "scikit-learn, without those or one-row predictions": [row.ratio for row in batch],
        "scikit-learn, fits beyond iris": [row.ratio for row in batch if row.work[:3] == "fit"],
        "the reference, fit and predict at 2,000 × 20": [
            row.reference / row.fast for row in batch if row.reference and row.data == "2,000 × 20"
        ],
    }
    return {name: geometric_mean(values) for name, values in ratios.items() if values}


def summary(rows):
    lines = [f"{times(mean):>7}  times {name}" for name, mean in means(rows).items()]
    behind = [row for row in rows if row.ratio < (row.target or 1)]
    lines += [
        "",
        f"Slower than scikit-learn or short of a target: {len(behind)} of {len(rows)} rows",
    ]
    return "\n".join(["Geometric means", *lines, *(line(cells(row)) for row in behind)])


def markdown(rows):
    table = [HEADS, ["---" if w < 0 else "---:" for w in WIDTHS], *map(cells, rows)]
    return "".join(f"| {' | '.join(texts)} |\n" for texts in table)


def chart(rows, path):
    """One dot for each row, by model family, on a log scale."""
    from matplotlib.figure import Figure

    groups = list(dict.fromkeys(row.group for row in rows))
    figure = Figure(figsize=(7.5, 0.45 * len(groups) + 1.4), layout="constrained")
    ax = figure.subplots()
    styles = {"fit": ("#0072B2", "o"), "predict": ("#D55E00", "s"), "one row": ("#009E73", "^")}
    for i, (work, (colour, marker)) in enumerate((styles | {"call": ("#555555", "D")}).items()):
        chosen = [row for row in rows if row.counted and row.work.startswith(work)]
        heights = [groups.index(row.group) + (i - 1) * 0.22 * (work in styles) for row in chosen]
        ratios = [row.ratio for row in chosen]
        ax.scatter(ratios, heights, s=18, c=colour, marker=marker, alpha=0.75, label=work)
    ax.axvline(1, color="black", linewidth=1)
    ax.set(xscale="log", yticks=range(len(groups)), yticklabels=groups)
    ax.set_xlabel("Times as fast as scikit-learn")
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.invert_yaxis()
    ax.grid(axis="x", alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)
