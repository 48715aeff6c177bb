"""The table of figures, with the machine that they were measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from benchmarks.measures import Row
from feedback_model import __version__


def verdicts(rows: list[Row]) -> str:
    """Each target and whether it is met, for the terminal."""
    aimed = (row for row in rows if row.met is not None)
    return "\n".join(f"{'met' if row.met else 'MISSED':6} {row.measure}: {row.result} ({row.target})" for row in aimed)


def figures(rows: list[Row], peer_versions: str) -> str:
    """The rows as Markdown."""
    lines = ["| Measure | Figures | Result |", "|---|---|---|"]
    lines += [f"| {row.measure} | {row.figures} | {row.result} |" for row in rows]
    lines += ["", f"Measured on {_hardware()}, with {_software()}."]
    if peer_versions:
        lines.append(f"Peers: {peer_versions}.")
    return "\n".join(lines)


def _hardware() -> str:
    described = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", described.read_text()) if described.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return f"{cores} cores ({named[1] if named else platform.machine()}) and {memory:.0f} GB under {platform.system()}"


def _software() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "pandas"))
    return f"feedback-model {__version__}, Python {platform.python_version()}, {libraries}"
