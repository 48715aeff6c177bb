"""Train a model on rated transcripts."""

from collections.abc import Sequence
from dataclasses import replace

from feedback_model.cues.learning import open_language
from feedback_model.cues.own import MeasuresSource, OwnCues
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.model.store import PathLike, load_model, save_model
from feedback_model.model.training.card import caution
from feedback_model.model.training.settings import EXTRA_BASELINES, Settings
from feedback_model.model.training.train import Provenance, train_model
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
    missing: Sequence[float] = (),
    source: str | None = None,
    overall: str | None = None,
    commercial: bool = False,
    measures: MeasuresSource | None = None,
) -> Model:
    """Fit and validate a model, and save it in the folder `out` if that is given. `model.metrics` has the accuracy.

    inputs: transcripts with a `feedback` column on any numeric scale, in any form that `score` takes.
    target: learn from this per-conversation column instead. The model then scores conversations, not replies.
    keep_seeker_words: with `target`, also read what the seeker said after their first turn.
    group: keep conversations with the same value of this column, such as the counselor, in one fold.
        Conversations that share their context stay together in any case.
    scale: the lowest and highest possible rating. The default is the lowest and highest found. Unless there is a
        `source`, it holds for all inputs.
    dictionary: a LIWC-format or CSV dictionary whose categories become cues.
    select: use the smallest set of cues that keeps the accuracy.
    plain: no deductions, no fixed directions, and raw length as an input. Such a model is easy to game.
    baselines: also validate any of `random_forest` and `svr`.
    missing: ratings that stand for no answer, such as -99.
    source: learn only from differences within each value of this column; `input` is each file or folder. By default,
        inputs whose ratings are on different scales are kept apart. Scores are on the first source's scale.
    overall: also learn from this column of one rating per conversation, which judges the mean of its replies' scores.
    commercial: use nothing that derives from non-commercial data. The model then has no encoder and no `harmful` flag.
    measures: a table with a row per reply, such as LIWC's output, whose columns become cues.
    """
    if unknown := [name for name in baselines if name not in EXTRA_BASELINES]:
        raise InputError(f"there is no baseline {unknown[0]!r}", fix=f"Choose from: {', '.join(EXTRA_BASELINES)}.")
    if keep_seeker_words and not target:
        raise InputError("--keep-seeker-words applies only with --target", fix="Leave it out, or add --target NAME.")
    if target and overall:
        raise InputError("--target and --overall exclude each other", fix="Keep --overall to score single replies.")
    if out is not None:
        check_folder(out, "model", [inputs, dictionary, measures, options and options.metadata])
    own, options = OwnCues.load(dictionary, measures), options or ReadOptions()
    kept = [*options.keep, *filter(None, [target, overall])]
    conversations = list(read_conversations(inputs, replace(options, keep=kept)))
    settings = Settings(
        target=target,
        keep_seeker_words=keep_seeker_words,
        overall=overall,
        source=source,
        group=group,
        missing=tuple(missing),
        scale=scale,
        select=select,
        plain=plain,
        baselines=tuple(dict.fromkeys(baselines)),
        seed=seed,
    )
    language = open_language(conversations) if commercial else load_model().language
    model = train_model(conversations, language, own, settings, Provenance(describe_inputs(inputs)))
    if said := caution(model):
        warn(said)
    if out is not None:
        save_model(model, out)
        notice(f"Wrote the model and its card to {out}")
    return model
