"""Rubrics: the skills that a judge or a person rates. To add a built-in one, put a TOML file in `rubrics/`."""

import hashlib
import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from feedback_model.errors import InputError

RUBRIC_FORMAT = 1
_BUILT_IN = Path(__file__).with_name("rubrics")
# A skill becomes a column of a rating sheet, beside these.
_RESERVED = ("item", "conversation", "conversation_a", "conversation_b", "conversation_id", "system", "rater", "notes")
_EXAMPLE = "See docs/judging.md for an example."


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    stage: str = ""
    higher_is_better: bool = True


@dataclass(frozen=True)
class Rubric:
    """`scale` is the lowest and highest score, or None when two conversations are compared."""

    name: str
    skills: tuple[Skill, ...]
    scale: tuple[int, int] | None
    anchors: str
    sha256: str

    def only(self, names: Sequence[str]) -> "Rubric":
        """The rubric with just these skills, or all of it when none is named."""
        known = [skill.name for skill in self.skills]
        for name in names:
            if name not in known:
                raise InputError(f"the rubric {self.name} has no skill {name!r}", fix=f"Use {', '.join(known)}.")
        return replace(self, skills=tuple(skill for skill in self.skills if not names or skill.name in names))


def load_rubric(rubric: str | PathLike[str]) -> Rubric:
    """A built-in rubric by its name, or a TOML or JSON file."""
    built_in = {path.stem: path for path in sorted(_BUILT_IN.glob("*.toml"))}
    path = built_in.get(str(rubric), Path(rubric))
    if not path.is_file():
        raise InputError(f"there is no rubric {str(rubric)!r}", fix=f"Use {', '.join(built_in)}, or a file's path.")
    content = path.read_bytes()
    try:
        text = content.decode("utf-8-sig")
        data = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not TOML or JSON in UTF-8 ({error})", file=path, fix=_EXAMPLE) from None
    if data.get("format_version", RUBRIC_FORMAT) != RUBRIC_FORMAT:
        raise InputError(f"format_version {data['format_version']!r} is unknown", file=path, fix="Upgrade the package.")
    _refuse_unknown(data, ("format_version", "name", "kind", "scale", "anchors", "skills"), path, None)
    return Rubric(
        name=str(data.get("name", path.stem)),
        skills=_skills(data.get("skills"), path),
        scale=_scale(data, path),
        anchors=str(data.get("anchors", "")),
        sha256=hashlib.sha256(content).hexdigest(),
    )


def _refuse_unknown(table: dict[str, Any], known: Sequence[str], path: Path, place: str | None) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"the key {key!r} is unknown", file=path, place=place, fix=f"Use {', '.join(known)}.")


def _scale(data: dict[str, Any], path: Path) -> tuple[int, int] | None:
    kind, scale = data.get("kind"), data.get("scale")
    if kind not in ("pairwise", "scale"):
        raise InputError(f"kind is {kind!r}", file=path, fix='Write kind = "pairwise" or kind = "scale".')
    if kind == "pairwise":
        if scale is not None:
            raise InputError("a pairwise rubric has no scale", file=path, fix='Remove it, or write kind = "scale".')
        return None
    match scale:
        case [int(low), int(high)] if 0 <= low < high <= 100:
            return low, high
    raise InputError(
        f"scale is {scale!r}", file=path, fix="Give two whole numbers from 0 to 100, as in scale = [1, 5]."
    )


def _skills(entries: Any, path: Path) -> tuple[Skill, ...]:
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise InputError("the rubric has no [[skills]] entries", file=path, fix=_EXAMPLE)
    skills: dict[str, Skill] = {}
    for number, entry in enumerate(entries, 1):
        place = f"skill {number}"
        _refuse_unknown(entry, ("name", "description", "stage", "higher_is_better"), path, place)
        name, description = entry.get("name"), entry.get("description")
        if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            fix = "Use lower-case letters, digits and _, as in gentle_challenge."
            raise InputError(f"the name {name!r} cannot be a column", file=path, place=place, fix=fix)
        if name in skills or name in _RESERVED:
            raise InputError(f"the name {name!r} is taken", file=path, place=place, fix="Choose another.")
        if not isinstance(description, str) or not description.strip():
            raise InputError("the description is missing", file=path, place=place, fix="Say what the judge looks for.")
        if not isinstance(better := entry.get("higher_is_better", True), bool):
            raise InputError(f"higher_is_better is {better!r}", file=path, place=place, fix="Write true or false.")
        skills[name] = Skill(name, description.strip(), str(entry.get("stage", "")), better)
    return tuple(skills.values())
