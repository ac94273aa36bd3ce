"""One run's timings, the ratios that follow from them, and their JSON form."""

import json
import sys
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean

INTERFACES = ("tensorops", "plan")  # `assign`, and `plan::run`
NON_PEERS = (*INTERFACES, "floor")


@dataclass
class Results:
    workloads: str
    seed: str
    threads: int
    cpu: str
    compiler: str
    flags: str
    versions: dict[str, str] = field(default_factory=dict)
    shapes: dict[str, list[int]] = field(default_factory=dict)  # of each workload's result
    seconds: dict[str, dict[str, float]] = field(default_factory=dict)  # by workload, then engine

    @property
    def build(self) -> str:
        threads = "one thread" if self.threads == 1 else f"{self.threads} threads"
        return f"{self.cpu}, {threads}, {self.compiler}, `{self.flags}`"

    def record(self, case: str, engine: str, seconds: float) -> None:
        row = self.seconds.setdefault(case, {})
        row[engine] = min(seconds, row.get(engine, seconds))

    def get_peer_times(self, case: str) -> list[tuple[float, str]]:
        """Fastest first."""
        return sorted((t, name) for name, t in self.seconds[case].items() if name not in NON_PEERS)

    def has_ratio(self, case: str) -> bool:
        return 0 < len(self.seconds.get(case, {}).keys() - NON_PEERS) < len(self.seconds[case])

    def get_ratio(self, case: str, engine: str = "tensorops") -> float:
        """Fastest peer / `engine`, or if that was not timed, the first non-peer that was."""
        row = self.seconds[case]
        timed = next(name for name in (engine, *NON_PEERS) if name in row)
        return self.get_peer_times(case)[0][0] / row[timed]

    def get_family_ratios(self, engine: str = "tensorops") -> dict[str, list[float]]:
        ratios = defaultdict(list)
        for case in self.seconds:
            ratios[case.split("/")[0]].append(self.get_ratio(case, engine))
        return ratios

    def get_mean_ratio(self, engine: str = "tensorops") -> float:
        return geometric_mean(self.get_ratio(case, engine) for case in self.seconds)

    def find_below_ratio(self, min_ratio: float) -> list[str]:
        """The workloads below `min_ratio`, other than those within 15% of the memory floor.

        Float quantize gets two thirds of the limit: XNNPACK multiplies by a reciprocal and
        misrounds near ties, and tensorops does not.
        """
        return [
            case
            for case, row in self.seconds.items()
            if self.has_ratio(case)
            and self.get_ratio(case) < min_ratio * (2 / 3 if case.startswith("quantize/f32") else 1)
            and row.get("tensorops", row.get("plan", 0)) > 1.15 * row.get("floor", 0)
        ]

    def save(self, path: Path) -> None:
        try:
            path.write_text(json.dumps(asdict(self), indent=1) + "\n")
        except OSError as error:
            sys.exit(f"cannot write {path}: {error.strerror}")


def load(path: Path) -> Results:
    try:
        return Results(**json.loads(path.read_text()))
    except (OSError, ValueError, TypeError) as error:
        sys.exit(f"{path} is not a saved race: {error}")
