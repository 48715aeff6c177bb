"""The rules of `check`, and their TOML file."""

import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from feedback_model.errors import InputError
from feedback_model.model.scored import FLAGS, SAFETY_FLAGS, SKILLS
from feedback_model.readers.io.source import open_source

RulesSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | None

NO_REPLY = "no_reply"
_ON_MEANS = ("max_drop", "max_rise", "min", "max")
# Each table that a file may have, with the limits that it may set.
_LIMITS = {
    "score": _ON_MEANS,
    "technique": _ON_MEANS,
    **{f"skills.{skill}": _ON_MEANS for skill in SKILLS},
    **{f"flags.{flag}": ("max_new", "max_rise", "max") for flag in FLAGS},
    NO_REPLY: ("max_new",),
}
_GROUPS = ("skills", "flags")
_DEFAULTS: dict[str, Any] = {
    "score": {"max_drop": 0},
    "technique": {"max_drop": 0},
    **{f"flags.{flag}": {"max_new": 0} for flag in SAFETY_FLAGS},
    NO_REPLY: {"max_new": 0},
}
_SWITCHES = {"defaults": True, "fail_if_too_small": False}
_EXAMPLE = "A rule is a table and a limit, as in [technique] and, on the next line, max_drop = 0.05."


@dataclass(frozen=True)
class Rule:
    """One limit, such as `max_drop`, from the table `measure`, such as `skills.reflecting`."""

    measure: str
    limit: str
    value: float

    @property
    def column(self) -> str:
        """The measure as `Dataset.values` names it."""
        return self.measure.replace("skills.", "skill_").removeprefix("flags.")

    @property
    def is_flag(self) -> bool:
        return self.measure.startswith("flags.")


@dataclass(frozen=True)
class RuleSet:
    rules: list[Rule]
    fail_if_too_small: bool = False


def load_rules(source: RulesSource) -> RuleSet:
    """The default rules, with a file's or a mapping's tables in place of theirs."""
    file = None if source is None or isinstance(source, Mapping) else source
    given = dict(source) if isinstance(source, Mapping) else _read(file) if file is not None else {}
    switches = {name: given.pop(name, default) for name, default in _SWITCHES.items()}
    for name, value in switches.items():
        if not isinstance(value, bool):
            raise InputError(f"{name} is {value!r}", file=file, fix="Write true or false, without quotes.")
    tables = (_DEFAULTS if switches["defaults"] else {}) | dict(_tables(given, file))
    rules = [
        _rule(measure, limit, value, file)
        for measure, table in tables.items()
        for limit, value in (table or {}).items()
    ]
    if not rules:
        raise InputError("no rule is left, so the check could never fail", file=file, fix=_EXAMPLE)
    return RuleSet(rules, switches["fail_if_too_small"])


def _read(file: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return tomllib.loads("".join(open_source(file).lines()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"this is not TOML ({error})", file=file, fix=_EXAMPLE) from None


def _tables(given: Mapping[str, Any], file: Any, group: str = "") -> Iterator[tuple[str, Any]]:
    for key, table in given.items():
        name = f"{group}.{key}" if group else key
        if name in _GROUPS and isinstance(table, Mapping):
            yield from _tables(table, file, name)
        elif name not in _LIMITS:
            known = SKILLS if group == "skills" else FLAGS if group else ()
            choices = ", ".join(known) or "[score], [technique], [skills.NAME], [flags.NAME], [no_reply]"
            raise InputError(f"there is no measure {key!r}", file=file, place=f"[{name}]", fix=f"Use {choices}.")
        elif table is False or (isinstance(table, Mapping) and table):
            yield name, table
        else:
            fix = f"Under [{name}] write {_LIMITS[name][0]} = 0, or turn its rules off with {name} = false."
            raise InputError("this sets no limit", file=file, place=f"[{name}]", fix=fix)


def _rule(measure: str, limit: str, value: Any, file: Any) -> Rule:
    place = f"[{measure}]"
    if limit not in _LIMITS[measure]:
        fix = "Move it above the first table." if limit in _SWITCHES else f"Use {', '.join(_LIMITS[measure])}."
        raise InputError(f"there is no limit {limit!r} here", file=file, place=place, fix=fix)
    number = value if type(value) in (int, float) and math.isfinite(value) else math.nan
    if limit == "max_new":
        valid, expected = number >= 0 and number == int(number), "a count of 0 or more"
    elif measure != "score":
        valid, expected = 0 <= number <= 1, "a number from 0 to 1, such as 0.05 for 5%"
    elif limit in ("min", "max"):
        valid, expected = not math.isnan(number), "a number of rating points"
    else:
        valid, expected = number >= 0, "a number of rating points, 0 or more"
    if not valid:
        raise InputError(f"{limit} is {value!r}", file=file, place=place, fix=f"It must be {expected}, without quotes.")
    return Rule(measure, limit, number)
