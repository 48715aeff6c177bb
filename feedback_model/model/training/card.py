"""The model card, and the accuracy table that `train` prints."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from feedback_model.model.model import Model

_METRICS = {"pearson": "Pearson r", "spearman": "Spearman", "rmse": "RMSE", "mae": "MAE", "mape": "MAPE %"}
_FEW_GROUPS = 20
NOT_BETTER = (
    "This model does not beat a constant: its held-out error is not clearly below that of always predicting the mean "
    "rating. Do not rely on its scores or explanations."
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
        f"folds split by {_text(metrics['group'] or 'conversation')}, with 95% intervals. The 80% intervals around the "
        f"scores hold {metrics['coverage']:.1%} of these ratings."
    ]
    if metrics["groups"] < _FEW_GROUPS:
        parts[0] += f" With only {metrics['groups']} groups to resample, the 95% intervals are too narrow."
    for (subset, count), rows in subsets.items():
        named = ([name.replace("_", " "), *cells] for name, cells in rows.items())
        parts.append(_table([f"{_text(subset)} (n = {count:,})", *_METRICS.values()], named))
    return "\n\n".join(parts)


def what_next(model: Model) -> str:
    """What to do about a model that has learned nothing."""
    return "Collect more ratings and train again, or use the bundled model."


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
        "The hostility and padding detectors learned from model-written sentences, against real replies. No invented "
        "rating was used for training, and every accuracy figure here is on the ratings in the training inputs alone."
    )
    if not model.deductions:
        return f"This is a plain model, without deductions or fixed directions: it is easy to game. {invented}"
    rows = ([f"`{rule.cue}`", f"{rule.start:g}", f"{rule.full:g}", f"{rule.points:.2f}"] for rule in model.deductions)
    table, signs = _table(["Cue", "Starts at", "Full at", "Points"], rows), model.manifest["directions"]
    up, down = (", ".join(f"`{name}`" for name in signs if signs[name] == sign) or "none" for sign in (1, -1))
    return (
        "Rated data holds few insults or padded replies, so these deductions are set by us, not estimated. The "
        f"accuracy of `model` above includes them.\n\n{table}\n\n{invented}\n\nThe data decides how much the following "
        f"cues count, but not which way. They never lower the score: {up}. They never raise it: {down}."
    )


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
        return "The data had too few strategy labels, so this model carries the bundled move classifier."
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
    sections = {
        "# Model card": f"Predicts the rating, from {model.scale[0]:g} to {model.scale[1]:g}, that a help-seeker would "
        f"give to a counselor's {model.level}, in English text. It is a research instrument: not a clinical one, not a "
        "safety screen, and not a way to grade individual people. Its explanations show association, not cause."
        + ("" if metrics["beats_constant"] else f"\n\n**{NOT_BETTER}**"),
        "## Training": f"feedback-model {manifest['package_version']}, XGBoost {manifest['xgboost_version']}, seed "
        f"{manifest['seed']}, {len(model.inputs)} cues, word lists {manifest['wordlist_version']}. {model.terms}\n\n"
        + _table(["Input", "SHA-256"], ([_text(item["name"]), str(item["sha256"])] for item in data)),
        "## Rated and unrated conversations": manifest["target"] and _who_rated(model),
        "## Accuracy": accuracy_text(model),
        "## What the cues add": _gains(model),
        "## Moves": _moves(model),
        "## The smallest set of cues": metrics["selection"] and _selection(model),
        "## What was set, not learned": _judgement(model),
        "## Audit": model.audit["card"].removeprefix("## Audit").strip()
        if model.audit
        else "None is stored, so how well this score transfers is unmeasured. Run `feedback-model audit --model DIR`.",
    }
    return "\n\n".join(f"{heading}\n\n{body}" for heading, body in sections.items() if body) + "\n"
