"""Sample help-seeker roles, after ESC-Judge (Madani and Srihari 2025).

There an LLM invents the demographics and life events. Here they are drawn from `role_attributes.toml` under
constraints, so that a seed fixes a role and no endpoint is needed.
"""

import random
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd

ROLES_FORMAT = 1
AGES = (18, 80)
MOST_EVENTS = 5
_GENDER_WORDS = {"woman": "woman", "man": "man", "nonbinary": "nonbinary person"}

Entry = dict[str, Any]


@dataclass(frozen=True)
class _Person:
    age: int
    gender: str
    occupation: Entry
    family: Entry

    def fits(self, entry: Entry) -> bool:
        facts = {self.gender, *self.occupation["facts"], *self.family["facts"]}
        youngest, oldest = entry.get("age", AGES)
        allowed = facts.issuperset(entry.get("needs", ())) and facts.isdisjoint(entry.get("unless", ()))
        return allowed and youngest <= self.age <= oldest


@cache
def attributes() -> dict[str, Any]:
    """The lists that roles are drawn from."""
    return tomllib.loads(
        files("feedback_model.simulation").joinpath("role_attributes.toml").read_text(encoding="utf-8")
    )


def sample_roles(count: int, *, seed: int = 0) -> pd.DataFrame:
    """A row per role: `role_id`, its attributes and its `card`. A larger count keeps the roles of a smaller one."""
    return pd.DataFrame([_role(f"role-{seed}-{number:03d}") for number in range(1, count + 1)])


def _role(role_id: str) -> dict[str, Any]:
    rng = random.Random(role_id)
    lists = attributes()
    group, stressor = rng.choice([(name, entry) for name, entries in lists["stressors"].items() for entry in entries])
    person = _person_for(stressor, rng)
    events = _life_events(person, stressor, rng)
    traits = {name: rng.choice(list(options)) for name, options in lists["traits"].items()}
    card = [
        f"You are a {_GENDER_WORDS[person.gender]}, aged {person.age}.",
        f"Occupation: {person.occupation['text']}.",
        f"Family: {person.family['text']}.",
        f"What troubles you now: {stressor['text']}",
        f"Your past: {' '.join(events)}",
        f"What you are like: {' '.join(lists['traits'][name][option] for name, option in traits.items())}",
    ]
    return {
        "role_id": role_id,
        "source": "sampled",
        "stressor_group": group,
        "stressor": stressor["text"],
        "age": person.age,
        "gender": person.gender,
        "family": person.family["text"],
        "occupation": person.occupation["text"],
        "life_events": " | ".join(events),
        **traits,
        "card": "\n".join(card),
        "format_version": ROLES_FORMAT,
    }


def _person_for(stressor: Entry, rng: random.Random) -> _Person:
    """Draw people until one fits, so that a stressor with narrow needs is as common as any other."""
    lists = attributes()
    while True:
        occupation, family = rng.choice(lists["occupations"]), rng.choice(lists["families"])
        person = _Person(rng.randint(*occupation["age"]), rng.choice(lists["genders"]), occupation, family)
        if person.fits(family) and person.fits(stressor):
            return person


def _life_events(person: _Person, stressor: Entry, rng: random.Random) -> list[str]:
    possible = [event for event in attributes()["life_events"] if person.fits(event)]
    rng.shuffle(possible)
    by_topic = {event.get("topic", event["text"]): event["text"] for event in possible}
    by_topic.pop(stressor.get("topic"), None)
    return list(by_topic.values())[: rng.randint(1, MOST_EVENTS)]
