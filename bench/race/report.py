"""Prints saved races as Markdown tables, and draws the first build's chart: SVG JSON..."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt

from .results import Results, load

TITLES = {
    "prelu": "PReLU",
    "qconcat": "requantizing concat",
    "upsample": "upsample, nearest",
    "quantize": "(de)quantize",
    "fused": "fused pipelines",
    "camera": "camera frame",
}


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first and last columns are text, and the others are right-aligned numbers."""
    print()
    for row in (header, ["---", *["--:"] * (len(header) - 2), "---"], *rows):
        print("| " + " | ".join(row) + " |")


def format_fastest_peers(runs: Sequence[Results], prefix: str) -> str:
    winners = Counter(
        run.get_peer_times(case)[0][1].rstrip("~")
        for run in runs
        for case in run.seconds
        if (case + "/").startswith(prefix + "/")
    )
    return ", ".join(name for name, _ in winners.most_common(2))


def print_tables(runs: Sequence[Results]) -> None:
    first = runs[0]
    if any(run.seconds.keys() != first.seconds.keys() for run in runs):
        sys.exit(f"the {first.workloads} runs of one build do not all have the same workloads")
    versions = ", ".join(f"{name} {version}" for name, version in first.versions.items())
    print(f"\n### {first.workloads.capitalize()}\n\n{first.build}. {versions}.")
    seeds = [f"Seed {run.seed}" for run in runs]
    family_rows = [
        [
            TITLES.get(family, family),
            *(f"{geometric_mean(run.get_family_ratios()[family]):.1f}x" for run in runs),
            format_fastest_peers(runs, family),
        ]
        for family in first.get_family_ratios()
    ]
    overall = [
        f"**All {len(first.seconds)}**",
        *(f"**{run.get_mean_ratio():.1f}x**" for run in runs),
        "",
    ]
    print_table(["Family", *seeds, "Fastest peers"], [*family_rows, overall])
    cases = [
        [
            case,
            *(f"{run.get_ratio(case):.2f}x" for run in runs),
            f"{geometric_mean(get_floor_ratio(run, case) for run in runs):.1f}",
            format_fastest_peers(runs, case),
        ]
        for case in first.seconds
    ]
    print_table(["Workload", *seeds, "Time / memory floor", "Fastest peers"], cases)


def get_floor_ratio(run: Results, case: str) -> float:
    return run.seconds[case]["tensorops"] / run.seconds[case]["floor"]


def draw_chart(runs: Sequence[Results], path: Path) -> None:
    ratios: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        for family, values in run.get_family_ratios().items():
            ratios[TITLES.get(family, family)] += values
    # A fixed salt and no date give the same file for the same figures.
    plt.rcParams.update(
        {"svg.hashsalt": "race", "savefig.bbox": "tight", "savefig.pad_inches": 0.2}
    )
    figure, axes = plt.subplots(figsize=(7, 1 + 0.4 * len(ratios)))
    for row, values in enumerate(ratios.values()):
        mean = geometric_mean(values)
        axes.barh(row, mean - 1, left=1, height=0.62, color="#9cc3e6")
        axes.plot(values, [row] * len(values), "o", markersize=3, color="#17456e", alpha=0.7)
        margin = axes.get_yaxis_transform()
        axes.text(
            1.12, row, f"{mean:.1f}x", transform=margin, ha="right", va="center", weight="bold"
        )
    all_ratios = [ratio for values in ratios.values() for ratio in values]
    axes.set_xscale("log", base=2)
    axes.set_xlim(min(1, *all_ratios) / 1.2, max(2, *all_ratios) * 1.1)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(range(len(ratios)), list(ratios))
    axes.invert_yaxis()
    axes.axvline(1, color="#444444", linewidth=1)
    axes.grid(axis="x", color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title("Speed of tensorops over the fastest peer", loc="left", weight="bold")
    axes.set_xlabel("Bars: geometric mean. Dots: one workload on one seed.", color="#555555")
    try:
        figure.savefig(path, metadata={"Date": None, "Creator": None})
    except (OSError, ValueError) as error:
        sys.exit(f"cannot write {path}: {error}")


def main(chart: str, *paths: str) -> None:
    runs = [load(Path(path)) for path in paths]
    groups = defaultdict(list)
    for path, run in zip(paths, runs, strict=True):
        if not all({"tensorops", "floor"} < row.keys() for row in run.seconds.values()):
            sys.exit(f"{path} lacks timings: `report` needs tensorops, floor and a peer")
        groups[run.build, run.workloads].append(run)
    for group in groups.values():
        print_tables(group)
    draw_chart([run for run in runs if run.build == runs[0].build], Path(chart))


if __name__ == "__main__":
    main(*sys.argv[1:])
