"""What the study's page says of the atlas."""

import pandas as pd

from feedback_model.report.ratings.wording import EFFECT, quoted
from feedback_model.report.render.page import Block, Details, Figure, Note, Paragraph, Section, Table
from feedback_model.study.atlas import ONLY_LENGTH, REPLICATES, REVERSES, StudyAtlas
from feedback_model.study.atlas_figure import atlas_figure, shown_cues

_NAMED = 4


def atlas_answer(atlas: StudyAtlas) -> list[str]:
    if atlas.cues.empty:
        return ["No corpus has enough ratings here to look for cues."]
    shown, none = shown_cues(atlas), atlas.cues.head(0)
    steady = shown.get(REPLICATES, none)
    said = {
        "{} went with higher ratings in several corpora.": steady[steady["higher"] > steady["lower"]],
        "{} went with lower ratings in several.": steady[steady["higher"] < steady["lower"]],
        "{} went one way in some and the other way in others.": shown.get(REVERSES, none),
        "{} counted only through reply length.": shown.get(ONLY_LENGTH, none),
    }
    sentences = [text.format(quoted(list(rows["label"].head(_NAMED)))) for text, rows in said.items() if len(rows)]
    return sentences or [f"No cue replicated among {len(atlas.corpora)} corpora."]


def _tables(atlas: StudyAtlas) -> list[Block]:
    counts = {"corpora": "Corpora", "higher": "Higher in", "lower": "Lower in"}
    pooled = Table(
        "atlas-pooled",
        atlas.pooled.sort_values("p", kind="stable"),
        "Random-effects meta-analysis of each cue, apart for each kind of rater.",
        columns={
            "label": "Cue",
            "raters": "Rated by",
            "effect": "Pooled [95% interval]",
            "q": "q",
            "i2": "I²",
            **counts,
        },
        intervals={"effect": ("low", "high")},
        formats={"effect": EFFECT, "q": "p", "i2": ".0%"},
        note="Where a few corpora differ much, the interval is wide, however sure each one is.",
        rows=30,
    )
    cues = Table(
        "atlas-cues",
        atlas.cues,
        "Each cue over all corpora.",
        columns={"label": "Cue", "verdict": "Verdict", **counts},
        rows=30,
    )
    cells = Table(
        "atlas-by-corpus",
        atlas.cells,
        "Each cue in each corpus.",
        columns={
            "title": "Corpus",
            "label": "Cue",
            "raw": "Raw",
            "effect": "Adjusted",
            "q": "q",
            "trained": "Trained on it",
        },
        intervals={"effect": ("low", "high")},
        formats={"raw": EFFECT, "effect": EFFECT, "q": "p"},
        rows=0,
    )
    return [pooled, cues, cells]


def _corpora(corpora: pd.DataFrame) -> Table:
    columns = {"title": "Corpus", "raters": "Rated by", "level": "A rating per", "ratings": "Ratings"}
    columns |= {"tested": "Measures tested", "discoveries": "Discoveries", "detectable": "Smallest detectable effect"}
    note = "The detectable effect is for one cue chosen beforehand. A small corpus that shows nothing refutes nothing."
    return Table(
        "atlas-corpora", corpora, "The rated corpora.", columns=columns, formats={"detectable": ".2f"}, note=note
    )


def atlas_section(atlas: StudyAtlas) -> Section:
    title = "The atlas: which cues go with real ratings"
    if atlas.cues.empty:
        return Section(title, [Paragraph(atlas_answer(atlas)[0])])
    blocks: list[Block] = [
        Paragraph(
            f"Each cue was set against the real ratings of {len(atlas.corpora)} corpora, adjusted for length, "
            "position, system, context and rater. Recipients rated support that they got themselves; lay readers "
            "and experts rated other people’s. A cue replicates if it is a discovery in one corpus and clear in the "
            "same direction in another, and reverses if it is a discovery in each direction."
        )
    ]
    if shown_cues(atlas):
        caption = (
            "Adjusted associations, cue by corpus. Blue goes with higher ratings and red with lower. A grey cell has a "
            "95% interval that holds zero, and L is an effect that vanishes at equal length. A hatched cell is a "
            "learned cue on a corpus that trained it, and is left out of the pooled estimate and the verdict. A blank "
            "one could not be measured."
        )
        blocks.append(Figure("atlas", atlas_figure(atlas), caption, stack=False))
    note = Note(
        "These are associations, and the corpora asked different questions. Some are partly built in: EPITOME’s coders "
        "gave points for exploring, and PAIR’s for reflecting alone."
    )
    return Section(title, [*blocks, note, _corpora(atlas.corpora), Details("Every cue", _tables(atlas))])
