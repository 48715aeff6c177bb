"""The section on the model's accuracy."""

import pandas as pd

from feedback_model.analysis.explanation.gap import family_label
from feedback_model.analysis.findings import Findings
from feedback_model.report.render.cells import count
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import Block, Caution, Details, Figure, Paragraph, Section, Table
from feedback_model.report.standard.wording import NO_GAIN, NO_GAIN_NOTE, SIGNED, not_learned

_PREDICTORS = {
    "model": "This model",
    "model_without_deductions": "The same without its fixed deductions",
    "constant": "A constant",
    "context_and_length": "Context with reply length",
    "ridge": "Ridge regression",
    "random_forest": "Random forest",
    "svr": "Support vector regression",
}
_METRICS = {"pearson": "Pearson r", "spearman": "Spearman ρ", "rmse": "RMSE", "mae": "MAE", "mape": "MAPE, %"}


def _accuracy_table(name: str, rows: pd.DataFrame, caption: str) -> Table:
    wide: dict[tuple[str, str], dict[str, object]] = {}
    for row in rows.to_dict("records"):
        subset, predictor, metric = row["subset"], row["predictor"], row["metric"]
        start = {"subset": subset, "predictor": _PREDICTORS.get(predictor, family_label(predictor)), "n": row["n"]}
        cells = {metric: row["value"], f"{metric}_low": row["low"], f"{metric}_high": row["high"]}
        wide.setdefault((subset, predictor), start).update(cells)
    metrics = {key: label for key, label in _METRICS.items() if key in set(rows["metric"])}
    first = {"subset": "Data"} if rows["subset"].nunique() > 1 else {}
    return Table(
        name,
        pd.DataFrame(wide.values()),
        caption,
        columns={**first, "predictor": "Predictor", **metrics},
        intervals={key: (f"{key}_low", f"{key}_high") for key in metrics},
        formats=dict.fromkeys(metrics, ".2f"),
    )


def _gains(findings: Findings) -> list[Block]:
    gains = pd.DataFrame(findings.model.metrics.get("gains") or [])
    if gains.empty or not findings.model.has_learned:
        return []
    names = gains["family"].map(lambda family: "All counselor cues" if family == "counselor" else family_label(family))
    gains["label"] = names + gains["family"].isin(findings.no_gain).map({True: f" {NO_GAIN}", False: ""})
    caption = "Each cue family’s held-out gain in Pearson r over context with reply length, with 95% intervals."
    figure = interval_plot(gains.assign(value=gains["gain"]), xlabel="Gain in held-out Pearson r")
    return [
        Figure("gains", figure, f"{caption} {NO_GAIN_NOTE if findings.no_gain else ''}"),
        Table(
            "gains",
            gains,
            "The gains.",
            columns={"label": "Family", "gain": "Gain [95% interval]"},
            intervals={"gain": ("low", "high")},
            formats={"gain": SIGNED},
            rows=0,
        ),
    ]


def _learning_curve(findings: Findings) -> list[Block]:
    curve = pd.DataFrame(findings.model.metrics.get("learning_curve") or [])
    if curve.empty:
        return []
    columns = {"ratings": "Ratings trained on", "value": "Held-out Pearson r [95% interval]"}
    caption = "The learning curve. While it still rises, more ratings will help."
    return [Table("learning-curve", curve, caption, columns=columns, intervals={"value": ("low", "high")})]


def accuracy_section(findings: Findings) -> Section:
    metrics = findings.model.metrics
    coverage = metrics.get("coverage")
    opening = (
        f"The model learned from {count(metrics['ratings'], 'rating')} in "
        f"{count(metrics['conversations'], 'conversation')}. These figures are on held-out folds of that data, split "
        f"by {metrics.get('group') or 'conversation'}, and not on the conversations in this report."
    )
    covered = "" if coverage is None else f" Its 80% interval for a single rating covered {coverage:.0%} of them."
    blocks: list[Block] = [Paragraph(opening + covered), Caution(findings.transfer)]
    if not findings.model.has_learned:
        blocks += [Caution(not_learned(findings)), *_learning_curve(findings)]
    rows = pd.DataFrame(metrics["accuracy"])
    overall, sources = rows[rows["subset"] == "overall"], rows[rows["subset"] != "overall"]
    blocks.append(_accuracy_table("accuracy", overall, "Held-out accuracy against the baselines, with 95% intervals."))
    if sources["subset"].nunique() > 1:
        table = _accuracy_table("accuracy-by-source", sources, "Held-out accuracy within each source of ratings.")
        blocks.append(Details("Accuracy within each source of ratings", [table]))
    return Section("The model’s accuracy", [*blocks, *_gains(findings)])
