"""Tell from its content which files of a folder without a listing are ours, as in every folder of release 1."""

import json
import re
from pathlib import Path

_SUFFIXES = {"tables": (".csv", ".tex"), "figures": (".svg", ".png")}


def _report_files(folder: Path) -> list[str]:
    """The page names its maker, and the file of each table and figure."""
    page = (folder / "report.html").read_text(encoding="utf-8")
    if '<meta name="generator" content="feedback-model ' not in page:
        return []
    named = re.findall(r'<span class="file">(tables|figures)/([\w-]+)\.\w+</span>', page)
    exhibits = [f"{part}/{slug}{suffix}" for part, slug in named for suffix in _SUFFIXES[part]]
    return ["report.html", "summary.json", *exhibits]


def _model_files(folder: Path) -> list[str]:
    manifest = json.loads((folder / "manifest.json").read_bytes())
    if not {"format_version", "checksum", "files"} <= set(manifest) or "evidence.json" not in manifest["files"]:
        return []
    return ["manifest.json", "model_card.md", *manifest["files"]]


RECOGNISERS = {"report": _report_files, "model": _model_files}
