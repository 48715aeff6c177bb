"""Refuse, before long work, a place that cannot be written or where writing would harm an input."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from feedback_model.errors import InputError

Place: TypeAlias = str | os.PathLike[str]
ELSEWHERE = "Choose another --out."


def paths_in(inputs: object) -> Iterator[Path]:
    """The existing paths among `inputs`: paths or `NAME=path`, in any nesting of lists and mappings."""
    if isinstance(inputs, str | os.PathLike):
        given = os.fspath(inputs)
        spellings = (given, os.path.expanduser(given), os.path.expanduser(given.partition("=")[2]))
        yield from [Path(path) for path in spellings if os.path.exists(path)][:1]
    elif isinstance(inputs, Mapping | list | tuple | set):
        for item in inputs.values() if isinstance(inputs, Mapping) else inputs:
            yield from paths_in(item)


def check_place(out: Place, inputs: object = ()) -> None:
    """Refuse an `out` that cannot be made, that is one of `inputs`, or that lies inside one."""
    target = Path(os.path.realpath(out))
    try:
        target.stat()
    except FileNotFoundError:
        pass
    except NotADirectoryError:
        raise InputError("a part of this path is a file, not a folder", file=out, fix=ELSEWHERE) from None
    except OSError as error:
        raise InputError(f"cannot write here ({error.strerror})", file=out, fix=ELSEWHERE) from None
    existing = [place for place in (target, *target.parents) if place.exists()]
    if not os.access(next(place for place in existing if place.is_dir()), os.W_OK | os.X_OK):
        raise InputError("you have no permission to write here", file=out, fix=ELSEWHERE)
    for path in paths_in(inputs):
        if target.exists() and target.samefile(path):
            raise InputError(f"writing here would replace the input {path}", file=out, fix=ELSEWHERE)
        if any(place.samefile(path) for place in existing):
            problem = f"this is inside the input folder {path}, so the next run would read it too"
            raise InputError(problem, file=out, fix="Choose an --out outside that folder.")


def check_file(out: Place | None, inputs: object = ()) -> None:
    """`check_place` for a file. None and `-` stand for standard output."""
    if out is None or out == "-":
        return
    if os.path.isdir(out):
        raise InputError("this is a folder", file=out, fix="Give --out a file name.")
    check_place(out, inputs)


def check_apart(*outs: Place | None) -> None:
    """Refuse two outputs of one run that are the same file."""
    taken = set()
    for out in outs:
        if out is not None and out != "-":
            if os.path.realpath(out) in taken:
                raise InputError("two outputs would be the same file", file=out, fix="Give each its own name.")
            taken.add(os.path.realpath(out))
