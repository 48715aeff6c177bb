"""The sections on the model's accuracy and on methods."""

from collections.abc import Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version

import pandas as pd

from feedback_model import __version__
from feedback_model.analysis.comparison.contrast import REPLIES, SCENARIOS, UNPAIRED
from feedback_model.analysis.explanation.gap import family_label
from feedback_model.analysis.findings import Findings
from feedback_model.report.render.cells import count
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import Block, Caution, Details, Figure, Paragraph, Section, Table, Verbatim
from feedback_model.report.standard.wording import NO_GAIN, NO_GAIN_NOTE, SIGNED, listed

Inputs = Sequence[Mapping[str, str]]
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
_LIBRARIES = ("xgboost", "xgboost-cpu", "shap", "scikit-learn", "spacy", "scipy", "pandas", "numpy")
_NAMED_INPUTS = 6


def _accuracy_table(name: str, rows: pd.DataFrame, caption: str) -> Table:
    wide: dict[tuple[str, str], dict[str, object]] = {}
    for row in rows.itertuples():
        start = {
            "subset": row.subset,
            "predictor": _PREDICTORS.get(row.predictor, family_label(row.predictor)),
            "n": row.n,
        }
        cells = {row.metric: row.value, f"{row.metric}_low": row.low, f"{row.metric}_high": row.high}
        wide.setdefault((row.subset, row.predictor), start).update(cells)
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
    if gains.empty:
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
    if not metrics["beats_constant"]:
        blocks.append(Caution("This model did not beat a constant, so its scores and explanations may mean nothing."))
    rows = pd.DataFrame(metrics["accuracy"])
    overall, sources = rows[rows["subset"] == "overall"], rows[rows["subset"] != "overall"]
    blocks.append(_accuracy_table("accuracy", overall, "Held-out accuracy against the baselines, with 95% intervals."))
    if sources["subset"].nunique() > 1:
        table = _accuracy_table("accuracy-by-source", sources, "Held-out accuracy within each training file.")
        blocks.append(Details("Accuracy within each training file", [table]))
    return Section("The model’s accuracy", [*blocks, *_gains(findings)])


def library_versions() -> dict[str, str]:
    versions = {"feedback-model": __version__}
    for name in _LIBRARIES:
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue
    return versions


def _files(inputs: Inputs) -> str:
    named = [
        f"{it['name']} (SHA-256 {it['sha256'][:12]})" if it.get("sha256") else it["name"]
        for it in inputs[:_NAMED_INPUTS]
    ]
    return listed([*named, *([count(len(inputs) - len(named), "more file")] if len(inputs) > len(named) else [])])


def _scoring(findings: Findings, inputs: Inputs) -> list[str]:
    model, manifest = findings.model, findings.model.manifest
    libraries = [f"{name} {release}" for name, release in library_versions().items()]
    systems = [f"{row.system} ({count(row.conversations, 'conversation')})" for row in findings.systems.itertuples()]
    unit = (
        "Each reply was scored from the conversation up to that point, and a conversation’s score was the mean of its "
        "replies."
        if model.level == "reply"
        else "Each conversation was scored as a whole."
    )
    return [
        f"We scored {listed(systems)}{f', read from {_files(inputs)},' if inputs else ''} with {libraries[0]} "
        f"({', '.join(libraries[1:])}; seed {findings.seed}).",
        f"Its gradient-boosted trees predict a seeker’s rating from {model.scale[0]:g} to {model.scale[1]:g} from "
        f"{count(len(model.inputs), 'cue')} (model checksum {model.checksum[:12]}, cue version "
        f"{manifest['cue_version']}, word-list version {manifest['wordlist_version']}, training seed "
        f"{manifest['seed']}), and were trained on {_files(manifest['data'])}.",
        *(
            [f"Fixed deductions, which were not learned, applied to {count(len(model.deductions), 'cue')}."]
            if model.deductions
            else []
        ),
        unit,
        "Conversations recognised from the training data were scored by a fold that had not seen them.",
    ]


def _testing(findings: Findings) -> list[str]:
    data = findings.data
    designs = {
        UNPAIRED: "Systems with different seekers were compared unpaired.",
        REPLIES: "Alternative replies were compared in pairs, on the contexts that both systems answered.",
        SCENARIOS: f"Conversations were paired by {data.pair_by}.",
    }
    refits = 0 if data.scored.refits is None else data.scored.refits.shape[1]
    added = f", plus the variance across {refits} refits of the model on half-samples" if refits > 1 else ""
    sentences = [
        *(text for design, text in designs.items() if design in set(findings.comparisons.get("design", []))),
        f"Intervals (95%) and two-sided t tests used a CR2 variance clustered by {data.group or 'conversation'}"
        f"{added}, with Satterthwaite’s degrees of freedom.",
    ]
    if findings.references:
        sentences.append("The system was compared, unpaired, with aggregate reference profiles from the same model.")
    if findings.references or len(findings.comparisons):
        sentences.append(
            f"Two one-sided tests assessed the equivalence of predicted scores within {findings.margin:.3g}, "
            "Holm’s method corrected for subgroups, cues and skills, and exact TreeSHAP values split each gap."
        )
    if len(findings.corrected_means):
        sentences.append("Real ratings corrected a system’s mean by prediction-powered inference.")
    return sentences


def methods_paragraph(findings: Findings, inputs: Inputs = ()) -> str:
    return " ".join([*_scoring(findings, inputs), *_testing(findings), findings.transfer])


def methods_section(findings: Findings, inputs: Inputs = ()) -> Section:
    model = findings.model
    files = [
        *({"role": "input", **it} for it in inputs),
        {"role": "model", "name": "bundled" if model.manifest.get("bundled") else "own", "sha256": model.checksum},
        *({"role": "training data", **it} for it in model.manifest["data"]),
    ]
    columns = {"role": "Role", "name": "Name", "sha256": "SHA-256"}
    table = Table("checksums", pd.DataFrame(files)[list(columns)], "Checksums.", columns=columns)
    return Section("Methods", [Verbatim(methods_paragraph(findings, inputs)), Details("Full checksums", [table])])
