"""Train a model on rated transcripts."""

from collections.abc import Sequence
from dataclasses import replace

from feedback_model.cues.catalogue import built_in
from feedback_model.cues.own import OwnCues
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.model.store import PathLike, load_model, save_model
from feedback_model.model.training.card import NOT_BETTER
from feedback_model.model.training.settings import EXTRA_BASELINES, Settings
from feedback_model.model.training.train import train_model
from feedback_model.notices import notice, warn
from feedback_model.outputs.folders import check_folder
from feedback_model.readers.inputs import Inputs, describe_inputs, read_conversations
from feedback_model.readers.options import ReadOptions


def train(
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    target: str | None = None,
    keep_seeker_words: bool = False,
    group: str | None = None,
    scale: tuple[float, float] | None = None,
    dictionary: PathLike | None = None,
    select: bool = False,
    plain: bool = False,
    baselines: Sequence[str] = (),
    seed: int = 0,
    options: ReadOptions | None = None,
) -> Model:
    """Fit and validate a model, and save it in the folder `out` if that is given. `model.metrics` has the accuracy.

    inputs: transcripts with a `feedback` column on any numeric scale, in any form that `score` takes.
    target: learn from this per-conversation column instead. The model then scores conversations, not replies.
    keep_seeker_words: with `target`, also read what the seeker said after their first turn.
    group: keep conversations with the same value of this column, such as the counselor, in one fold.
    scale: the lowest and highest possible rating. The default is the lowest and highest found.
    dictionary: a LIWC-format or CSV dictionary whose categories become cues.
    select: use the smallest set of cues that keeps the accuracy.
    plain: no deductions, no fixed directions, and raw length as an input. Such a model is easy to game.
    baselines: also validate any of `random_forest` and `svr`.
    """
    if unknown := [name for name in baselines if name not in EXTRA_BASELINES]:
        raise InputError(f"there is no baseline {unknown[0]!r}", fix=f"Choose from: {', '.join(EXTRA_BASELINES)}.")
    if keep_seeker_words and not target:
        raise InputError("--keep-seeker-words applies only with --target", fix="Leave it out, or add --target NAME.")
    if out is not None:
        check_folder(out, "model", [inputs, dictionary, options and options.metadata])
    own, language = OwnCues.load(dictionary), load_model().language
    options = options or ReadOptions()
    conversations = list(read_conversations(inputs, replace(options, keep=[*options.keep, *filter(None, [target])])))
    settings = Settings(
        target=target,
        keep_seeker_words=keep_seeker_words,
        group=group,
        scale=scale,
        select=select,
        plain=plain,
        baselines=tuple(dict.fromkeys(baselines)),
        seed=seed,
    )
    provenance = {"data": describe_inputs(inputs), "dictionary": own.dictionary_record, "bundled": False}
    real = [replace(conversation, alternatives=[]) for conversation in conversations]
    model = train_model(real, language, {**built_in(language), **own.catalogue}, settings, provenance)
    if not model.metrics["beats_constant"]:
        warn(NOT_BETTER)
    if out is not None:
        save_model(model, out)
        notice(f"Wrote the model and its card to {out}")
    return model
