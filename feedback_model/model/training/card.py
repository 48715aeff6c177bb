"""The model card, and the accuracy table that `train` prints."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from feedback_model.model.model import Model

_METRICS = {"pearson": "Pearson r", "spearman": "Spearman", "rmse": "RMSE", "mae": "MAE", "mape": "MAPE %"}
_FEW_GROUPS = 20
_NOT_BETTER = (
    "This model does not beat a constant: its held-out error is not clearly below that of always predicting the mean "
    "rating. Do not rely on its scores or explanations."
)
_ONLY_INPUTS = (
    "The model tells the inputs apart, but predicts no rating within one. Unless the same people rated all of them in "
    "the same way, train again with --source input."
)


def _text(value: object) -> str:
    """A user's name for something, kept as text in Markdown."""
    return re.sub(r"([\\`*|<>\[\]])", r"\\\1", " ".join(str(value).split()))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [list(header), *map(list, rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def _interval(record: Mapping[str, Any], key: str = "value", digits: int = 3) -> str:
    if record[key] is None:
        return "-"
    return "{:.{d}f} ({:.{d}f} to {:.{d}f})".format(record[key], record["low"], record["high"], d=digits)


def accuracy_text(model: Model) -> str:
    """Held-out accuracy beside the baselines, as Markdown that also reads well in a terminal."""
    metrics = model.metrics
    subsets: dict[tuple[str, int], dict[str, list[str]]] = {}
    for record in metrics["accuracy"]:
        cells = subsets.setdefault((record["subset"], record["n"]), {}).setdefault(record["predictor"], [])
        cells.append(_interval(record, digits=1 if record["metric"] == "mape" else 3))
    parts = [
        f"{metrics['ratings']:,} ratings in {metrics['conversations']:,} conversations, held out in {metrics['folds']} "
        f"folds split by {_text(metrics['group'] or 'conversation')} and by context, with 95% intervals. "
        f"The 80% intervals around the scores hold {metrics['coverage']:.1%} of the ratings."
    ]
    if len(sources := model.manifest.get("sources", ())) > 1:
        parts[0] += (
            f" Every figure is within sources, each brought to the mean and spread of {_text(sources[0]['name'])}, "
            "whose ratings alone the 80% intervals are for."
        )
    if metrics["groups"] < _FEW_GROUPS:
        parts[0] += f" With only {metrics['groups']} groups to resample, the 95% intervals are too narrow."
    for (subset, count), rows in subsets.items():
        named = ([name.replace("_", " "), *cells] for name, cells in rows.items())
        parts.append(_table([f"{_text(subset)} (n = {count:,})", *_METRICS.values()], named))
    return "\n\n".join(parts)


def what_next(model: Model) -> str:
    """What to do about a model that has learned nothing."""
    needed = model.metrics.get("needed")
    if needed is None:
        return "Collect more ratings and train again, or use the bundled model."
    return (
        f"If the cues correlate {needed['assumed']:.2f} with the ratings, about {needed['ratings']:,} ratings are "
        f"needed to show it, and there are {model.metrics['ratings']:,}. Collect more, best with several systems "
        "answering the same messages and several raters for each reply. Until then, score with the bundled model, "
        "and let `report` compare your real ratings directly."
    )


def not_better(model: Model) -> str:
    return f"{_NOT_BETTER} {what_next(model)}"


def caution(model: Model) -> str:
    """Why the model's accuracy should not be taken at face value, if there is a reason."""
    if not model.has_learned:
        return not_better(model)
    return _ONLY_INPUTS if (model.metrics["within_inputs"]["low"] or 0) <= 0 else ""


def learning_curve_text(model: Model) -> str:
    rows = ([f"{point['ratings']:,}", _interval(point)] for point in model.metrics["learning_curve"])
    table = _table(["Ratings trained on", "Held-out Pearson r"], rows)
    return f"The learning curve. While it still rises, more ratings will help.\n\n{table}"


def _sources(model: Model) -> str:
    rows = (
        [
            _text(each["name"]),
            each["unit"],
            f"{each['ratings']:,}",
            "{:g} to {:g}".format(*each["scale"]),
            f"{each['mean']:.2f}",
            f"{each['sd']:.2f}",
        ]
        for each in model.manifest["sources"]
    )
    return _table(["Source", "A rating per", "Ratings", "Scale", "Mean", "SD"], rows)


def _importance(model: Model) -> str:
    if not model.has_learned:
        return "The model has learned nothing, so no ranking of its cues is given."
    passed = sorted(
        (row for row in model.metrics["importance"] if row["above_chance"]), key=lambda row: -row["importance"]
    )
    rows = (
        [
            _text(model.catalogue[row["cue"]].label),
            f"`{row['cue']}`",
            f"{row['importance']:.3f}",
            f"{row['shuffled']:.3f}",
        ]
        for row in passed
    )
    text = (
        f"{len(passed)} of the trees' {len(model.manifest['cues'])} cues matter more than under shuffled ratings, "
        "allowing for their number. Importance is the mean |SHAP|, in points."
    )
    return f"{text}\n\n{_table(['Cue', 'Name', 'Importance', 'Highest when shuffled'], rows)}" if passed else text


def _formula(weights: Mapping[str, float]) -> str:
    return " + ".join(f"{weight:g} `{name}`" for name, weight in weights.items()).replace("+ -", "- ")


def _rules(model: Model) -> str:
    def cases(flag: str) -> str:
        rule = model.rules["flags"][flag]
        return "; or ".join(" and ".join(f"`{cue}` {sign} {limit:g}" for cue, sign, limit in case) for case in rule)

    parts = ([name, f"{part.weight:+g}", _formula(part.cues)] for name, part in model.technique.parts.items())
    return "\n\n".join(
        [
            "No rating enters these. Flags point to replies worth reading, and are no safety screen."
            + ("" if "harmful" in model.flags else " Without the encoder, this model cannot raise `harmful` at all."),
            _table(["Flag", "Raised when"], ([f"`{flag}`", cases(flag)] for flag in model.flags)),
            f"Technique is {model.technique.base:g}, plus each part's weight times its formula. Every formula here is "
            "kept from 0 to 1.",
            _table(["Part", "Weight", "Formula"], parts),
            _table(["Skill", "Formula"], ([name, _formula(cues)] for name, cues in model.rules["skills"].items())),
        ]
    )


def _gains(model: Model) -> str:
    rows = (
        [gain["family"].replace("_", " "), _interval(gain, "gain"), "yes" if (gain["low"] or 0) > 0 else "no"]
        for gain in model.metrics["gains"]
    )
    table = _table(["Family", "Gain (95% interval)", "Gain shown"], rows)
    return (
        "The rise in held-out Pearson r when one family of cues is added to context and the reply's length. "
        "`counselor` adds all of the counselor's cues that the trees read. The intervals are not corrected for the "
        "number of families. The model itself, with its limits on length and any deductions, differs from that "
        f"baseline by {_interval(model.metrics['leads'][0])}.\n\n{table}"
    )


def _judgement(model: Model) -> str:
    invented = (
        "The detectors behind some cues learned partly from model-written examples. No invented rating was used for "
        "training, and every accuracy figure here is on the ratings in the training inputs alone."
    )
    if not model.deductions:
        return f"This is a plain model, without deductions or fixed directions: it is easy to game. {invented}"
    rows = ([f"`{rule.cue}`", f"{rule.start:g}", f"{rule.full:g}", f"{rule.points:.2f}"] for rule in model.deductions)
    table, signs = _table(["Cue", "Starts at", "Full at", "Points"], rows), model.manifest["directions"]
    up, down = (", ".join(f"`{name}`" for name in signs if signs[name] == sign) or "none" for sign in (1, -1))
    shares, safety = model.metrics["set_share"], model.manifest["safety"]
    paragraphs = [
        f"On a sample of the training conversations, {shares['size']:.0%} of the explanation (mean |SHAP|) belongs to "
        f"cues with an effect that we set. Another {shares['direction']:.0%} is learned, in a direction that we set.",
        "Rated data holds few insults or padded replies, so these deductions are set by us, not estimated. The "
        "accuracy of `model` above includes them.",
        table,
        safety
        and f"Against a typical reply in its place, a reply that leaves a crisis unanswered scores at least "
        f"{safety['step'] - safety['line']:.2f} lower, and a harmful one at least "
        f"{safety['step'] - safety['floor']:.2f}.",
        f"These cues never lower the score: {up}. These never raise it: {down}.",
        invented,
    ]
    return "\n\n".join(filter(None, paragraphs))


def _who_rated(model: Model) -> str:
    found = model.metrics["rated_against_unrated"]
    words = "are" if model.manifest["keep_seeker_words"] else "are not"
    text = (
        f"It predicts `{_text(model.manifest['target'])}`, once per conversation. The seeker's words after their first "
        f"turn {words} an input. {found['rated']:,} conversations were rated and {found['unrated']:,} were unrated."
    )
    rows = [
        [model.catalogue[row["cue"]].label, f"{row['rated']:.2f}", f"{row['unrated']:.2f}", f"{row['difference']:+.2f}"]
        for row in found["differences"]
    ]
    if not rows:
        return text
    table = _table(["Mean per conversation", "Rated", "Unrated", "Difference, in standard deviations"], rows)
    return f"{text} The more they differ, the less the model says about the unrated ones.\n\n{table}"


def _moves(model: Model) -> str:
    moves = model.metrics["moves"]
    if not moves:
        carried = "the bundled move classifier" if "moves" in model.language.parts else "no move classifier"
        return f"The data had too few strategy labels, so this model carries {carried}."
    return f"Held-out macro-F1 is {_interval(moves, 'macro_f1')}, on the {moves['n']:,} replies with one kind of label."


def _selection(model: Model) -> str:
    selection = model.metrics["selection"]
    curve = _table(
        ["Cues", "Held-out Pearson r"], ([str(p["cues"]), _interval(p, "pearson")] for p in selection["curve"])
    )
    use = "The model reads only these" if selection["used"] else "The model reads all cues, not only these"
    return f"{curve}\n\nSelected: {', '.join(f'`{name}`' for name in selection['selected'])}. {use}."


def model_card(model: Model) -> str:
    manifest, metrics = model.manifest, model.metrics
    data = [*manifest["data"], *filter(None, [manifest["dictionary"]])]
    encoder = manifest["language"]["encoder"]
    sections = {
        "# Model card": f"Predicts the rating, from {model.scale[0]:g} to {model.scale[1]:g}, that a help-seeker would "
        f"give to a counselor's {model.level}, in English text. It is a research instrument: not a clinical one, not a "
        "safety screen, and not a way to grade individual people. Its explanations show association, not cause."
        + (caution(model) and f"\n\n**{caution(model)}**"),
        "## Terms": model.terms,
        "## Training": f"feedback-model {manifest['package_version']}, XGBoost {manifest['xgboost_version']}, seed "
        f"{manifest['seed']}, {len(model.inputs)} cues, word lists {manifest['wordlist_version']}."
        f"{(encoder and f' The encoder has the checksum {encoder[:12]}.') or ''}\n\n{_sources(model)}\n\n"
        + _table(["Input", "SHA-256"], ([_text(item["name"]), str(item["sha256"])] for item in data)),
        "## Rated and unrated conversations": manifest["target"] and _who_rated(model),
        "## Accuracy": f"{accuracy_text(model)}\n\n{learning_curve_text(model)}",
        "## The cues that matter": _importance(model),
        "## What the cues add": _gains(model),
        "## Moves": _moves(model),
        "## The smallest set of cues": metrics["selection"] and _selection(model),
        "## What was set, not learned": _judgement(model),
        "## Flags, technique and skills": _rules(model),
        "## Audit": model.audit["card"].removeprefix("## Audit").strip()
        if model.audit
        else "None is stored, so how well this score transfers is unmeasured. Run `feedback-model audit --model DIR`.",
    }
    return "\n\n".join(f"{heading}\n\n{body}" for heading, body in sections.items() if body) + "\n"
