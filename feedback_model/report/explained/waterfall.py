"""The shap library's waterfall plot of a reply and its rewordings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from feedback_model.analysis.explanation.reply import ExplainedReply
from feedback_model.cues.cue import Cue
from feedback_model.errors import InputError
from feedback_model.outputs.files import atomic_file
from feedback_model.outputs.places import Place, check_file
from feedback_model.report.explained.plain_text import reply_names
from feedback_model.report.render.drawing import fit

_KINDS = (".png", ".svg", ".pdf")


def check_figure(out: Place, inputs: object) -> None:
    check_file(out, inputs)
    if Path(out).suffix.lower() not in _KINDS:
        raise InputError("this is no kind of figure", file=out, fix=f"End the name with one of {', '.join(_KINDS)}.")


def write_waterfalls(replies: Sequence[ExplainedReply], catalogue: Mapping[str, Cue], out: Place) -> None:
    """One panel per reply, from the base value to its score."""
    import matplotlib.pyplot as plt
    import shap

    figure, panels = plt.subplots(len(replies), squeeze=False, gridspec_kw={"hspace": 0.6})
    try:
        for name, reply, axes in zip(reply_names(len(replies)), replies, panels.flat, strict=True):
            plt.sca(axes)
            labels = [catalogue[cue].label for cue in reply.contributions]
            values = np.array(list(reply.contributions.values()))
            shap.plots.waterfall(shap.Explanation(values, reply.base_value, feature_names=labels), show=False)
            axes.set_title(fit(f"{name}: {reply.text}", 70), loc="left", pad=32, parse_math=False)
        figure.set_size_inches(8, 6 * len(replies))
        with atomic_file(out) as scratch:
            figure.savefig(scratch, format=Path(out).suffix.lower()[1:], dpi=150, bbox_inches="tight")
    finally:
        plt.close(figure)
