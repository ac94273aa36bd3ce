"""The conda-forge environments that hold the peers, created on first use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
PROJECT = BENCH.parent
ROOT = Path(os.environ.get("RACE_ENVS", PROJECT / ".cache" / "race")).resolve()

CONDA_PACKAGES = {
    "cxx": "xtensor",
    "xsimd": "xsimd>=14",  # separate, because the xtensor package requires an older xsimd
    # Without minimum versions, the solver may prefer a newer Python and older peers.
    "peers": "python onnxruntime>=1.26=*cpu onnx pytorch-cpu>=2.13 py-opencv>=5 pillow numpy",
    "litert": "python=3.11 pip",  # the solver cannot know which versions have a LiteRT wheel
    "models": "python pytorch-cpu torchvision=*=cpu* timm transformers pillow numpy",
    "pictures": "python scikit-image matplotlib-base pillow numpy",
}
PIP_PACKAGES = {"litert": "ai-edge-litert"}


def create(name: str, target: Path) -> None:
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if conda is None:
        sys.exit("install micromamba, mamba or conda, or set RACE_ENVS to existing environments")
    print(f"creating {target}", file=sys.stderr)
    source = ["--override-channels", "-c", "conda-forge"]
    steps = [[conda, "create", "-qy", "-p", str(target), *source, *CONDA_PACKAGES[name].split()]]
    if name in PIP_PACKAGES:
        steps.append([str(target / "bin/python"), "-m", "pip", "install", "-q", PIP_PACKAGES[name]])
    complete = False
    try:
        complete = all(subprocess.call(step, stdout=sys.stderr) == 0 for step in steps)
    finally:
        if not complete:  # the next run would treat a partial environment as complete
            shutil.rmtree(target, ignore_errors=True)
    if not complete:
        sys.exit(f"could not create {target}")


def get_prefix(name: str) -> Path:
    if not (ROOT / name).exists():
        create(name, ROOT / name)
    return ROOT / name


def run(name: str, module: str, *args: str, variables: dict[str, str] | None = None) -> str:
    """Runs a module of bench/ with one environment's Python, and returns its standard output."""
    process = subprocess.run(
        [str(get_prefix(name) / "bin/python"), "-m", module, *args],
        env=os.environ | {"PYTHONPATH": str(BENCH)} | (variables or {}),
        capture_output=True,
        text=True,
        check=False,
    )
    if process.returncode:
        reason = (
            process.stderr[-4000:].rstrip() or f"{module} exited with status {process.returncode}"
        )
        sys.exit(process.stdout + reason)
    return process.stdout
