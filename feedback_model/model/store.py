"""Save and load a model folder. It holds JSON and plain arrays, never a pickle.

To change what a folder holds: raise `manifest.FORMAT_VERSION`, keep `_read` opening every earlier version, and add a
folder of the new version to `tests/fixtures/` beside the old ones, which are never regenerated.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from feedback_model.cues.catalogue import BUILT_IN, CUE_VERSION
from feedback_model.cues.cue import Cue
from feedback_model.cues.format_1 import load_language
from feedback_model.cues.language import Language, LanguageListing
from feedback_model.cues.own import MeasuresSource, OwnCues, absent_cue
from feedback_model.errors import InputError
from feedback_model.model import format_1
from feedback_model.model.forest import Forest
from feedback_model.model.manifest import FORMAT_VERSION
from feedback_model.model.model import Model
from feedback_model.model.training.card import model_card
from feedback_model.outputs.folders import atomic_folder

DEFAULT = "support-v2"
MANIFEST = "manifest.json"
BUNDLED = Path(__file__).parent / "bundled"
_COPY_AGAIN = "Copy the model folder again, whole, or train it again."

PathLike: TypeAlias = str | os.PathLike[str]
ModelSource: TypeAlias = Model | PathLike | None


def _write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def _checksum(path: Path) -> str:
    content = path.read_bytes()
    # Git on Windows may change the line ends of text files.
    return hashlib.sha256(content.replace(b"\r\n", b"\n") if path.suffix == ".json" else content).hexdigest()


def save_model(model: Model, folder: PathLike) -> None:
    """Write the folder whole. If that fails or is interrupted, a model already there stays as it was."""
    if model.manifest["format_version"] != FORMAT_VERSION:
        raise InputError("a model of an earlier format cannot be written again", fix="Copy its folder.")
    with atomic_folder(folder, "model") as scratch:
        model.language.save(scratch)
        (scratch / "trees").mkdir()
        for name, packed in model.forest.packed.items():
            (scratch / "trees" / f"{name}.json.gz").write_bytes(packed)
        _write_json(scratch / "evidence.json", {"references": model.references, "audit": model.audit})
        files = {path.relative_to(scratch).as_posix(): _checksum(path) for path in sorted(scratch.rglob("*.*"))}
        _write_json(scratch / MANIFEST, {**model.manifest, "files": files})
        (scratch / "model_card.md").write_text(model_card(model), encoding="utf-8")


def _read_manifest(folder: Path) -> Any:
    path = folder / MANIFEST
    if not path.is_file():
        problem = f"there is no {MANIFEST} here" if folder.exists() else "no such folder"
        raise InputError(
            problem,
            file=folder,
            fix=f"Give --model a folder that `train --out` wrote, or one of: {', '.join(bundled_names())}.",
        )
    manifest = json.loads(path.read_text(encoding="utf-8-sig"))
    if manifest["format_version"] > FORMAT_VERSION or manifest["cue_version"] > CUE_VERSION:
        raise InputError(
            f"a newer release wrote this model (format version {manifest['format_version']}, cue version "
            f"{manifest['cue_version']}); this one reads up to {FORMAT_VERSION} and {CUE_VERSION}",
            file=path,
            fix="Upgrade feedback-model.",
        )
    return manifest


def _read(folder: Path) -> Model:
    try:
        manifest = _read_manifest(folder)
        files = manifest.pop("files")
        for name, expected in files.items():
            if not (folder / name).is_file() or _checksum(folder / name) != expected:
                raise InputError("this file of the model is missing or damaged", file=folder / name, fix=_COPY_AGAIN)
        trees = {
            Path(name).name.split(".")[0]: (folder / name).read_bytes() for name in files if name.startswith("trees/")
        }
        evidence = json.loads((folder / "evidence.json").read_text(encoding="utf-8"))
        catalogue = {name: BUILT_IN[name] for name in manifest["built_in_cues"]}
        listing = manifest.get("language")
        language = Language.load(folder, LanguageListing.parse(listing)) if listing else load_language(folder)
        model = Model(manifest, language, Forest(trees), catalogue, **evidence)
        if model.checksum != manifest["checksum"] or not (
            manifest["format_version"] > 1 or format_1.is_consistent(manifest)
        ):
            raise InputError("the manifest was changed after training", file=folder / MANIFEST, fix=_COPY_AGAIN)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"the manifest is damaged ({error!r})", file=folder / MANIFEST, fix=_COPY_AGAIN) from None
    return model


def bundled_names() -> list[str]:
    """The models that come with the package, the default first."""
    return sorted(
        (path.parent.name for path in BUNDLED.glob(f"*/{MANIFEST}")), key=lambda name: (name != DEFAULT, name)
    )


@cache
def _bundled(name: str) -> Model:
    return _read(BUNDLED / name)


def _open(source: PathLike | None) -> Model:
    """A model folder of the user's wins over a bundled model of the same name, as it did before there were names."""
    if source is None:
        return _bundled(DEFAULT)
    if os.fspath(source) in bundled_names() and not (Path(source) / MANIFEST).is_file():
        return _bundled(os.fspath(source))
    return _read(Path(source))


def _own_cues(model: Model, path: PathLike | None, measures: MeasuresSource | None, where: str) -> Mapping[str, Cue]:
    own = OwnCues.load(path, measures)
    needed = model.manifest["dictionary"]
    if own.dictionary_record is None:
        if needed and not any(cue.family == "dictionary" for cue in model.catalogue.values()):
            raise InputError(
                f"this model was trained with the dictionary {needed['name']}, and keeps its checksum only",
                file=where,
                fix=f"Pass --dictionary {needed['name']}.",
            )
    elif needed and own.dictionary_record["sha256"] != needed["sha256"]:
        raise InputError(
            f"this is not the dictionary that the model was trained with (checksum {needed['sha256'][:12]})",
            file=path,
            fix=f"Pass the original {needed['name']}, or train again with this one.",
        )
    return own.catalogue


def load_model(
    model: ModelSource = None, *, dictionary: PathLike | None = None, measures: MeasuresSource | None = None
) -> Model:
    """Open a model folder, a bundled model by its name, or the default one. A `Model` is accepted too.

    A model that was trained with a dictionary needs the same `dictionary`. For any other, its categories are measured
    and reported, and do not change the score. The same holds for a table of `measures`.
    """
    loaded = model if isinstance(model, Model) else _open(model)
    where = "" if isinstance(model, Model) or model is None else os.fspath(model)
    extra = _own_cues(loaded, dictionary, measures, where)
    for name in loaded.manifest["cues"]:
        if name not in loaded.catalogue and name not in extra:
            raise absent_cue(name, where)
    return replace(loaded, catalogue={**loaded.catalogue, **extra}) if extra else loaded
