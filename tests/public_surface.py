"""All that a program can be written against. `python -m tests.public_surface` prints it, to record a release."""

import dataclasses
import inspect
import json

import feedback_model as fm
from feedback_model.cli.main import build_parser


def parameters(function):
    """Each parameter's name, kind, and whether it may be left out."""
    found = inspect.signature(function).parameters.values()
    return [f"{each.name} {each.kind.name}{' optional' * (each.default is not each.empty)}" for each in found]


def python_surface():
    surface = {}
    for name in fm.__all__:
        value = getattr(fm, name)
        if not inspect.isclass(value):
            surface[name] = parameters(value)
            continue
        # Users get a Model from `load_model` or `train`, and build the other classes themselves.
        surface[name] = [] if name in ("Model", "FeedbackModelError") else parameters(value)
        fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        ours = [base for base in value.__mro__ if base.__module__.startswith("feedback_model")]
        for member in sorted({*fields, *(member for base in ours for member in vars(base))}):
            if not member.startswith("_") and not member.startswith("set_"):
                method = getattr(value, member, None)
                surface[f"{name}.{member}"] = parameters(method) if inspect.isfunction(method) else []
    return surface


def command_surface():
    (commands,) = build_parser()._subparsers._group_actions
    return {
        name: sorted(
            f"{flag} {choice}".strip()
            for action in parser._actions
            for flag in action.option_strings
            for choice in ("", *(action.choices or ()))
        )
        for name, parser in commands.choices.items()
    }


if __name__ == "__main__":
    print(json.dumps({"python": python_surface(), "commands": command_surface()}, indent=1))
