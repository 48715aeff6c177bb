"""The methods paragraph, to paste into a paper. It names only the analyses that gave a result, and cites them."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files
from typing import Any

import pandas as pd

from feedback_model import __version__
from feedback_model.analysis.comparison.contrast import REPLIES, SCENARIOS, UNPAIRED
from feedback_model.analysis.findings import Findings
from feedback_model.model.model import Model
from feedback_model.report.ratings.methods import methods_sentences
from feedback_model.report.render.cells import count
from feedback_model.report.render.page import Block, Bullets, Details, Heading, Paragraph, Section, Table, Verbatim
from feedback_model.report.standard import wording
from feedback_model.report.standard.wording import listed

Inputs = Sequence[Mapping[str, Any]]
_LIBRARIES = ("xgboost", "xgboost-cpu", "shap", "scikit-learn", "spacy", "scipy", "pandas", "numpy")
_NAMED_INPUTS = 6
# By how the names of a bundled model's training files start.
_CORPORA = {
    "esconv": "ESConv (Liu et al., 2021)",
    "ieval": "iEval (Svikhnushina et al., 2022)",
    "empathetic": "EmpatheticExchanges (Montiel-Vázquez et al., 2024)",
}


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


def _training_data(model: Model) -> str:
    names = " ".join(it["name"] for it in model.manifest["data"]).lower() if model.manifest["bundled"] else ""
    return listed([cited for start, cited in _CORPORA.items() if start in names]) or _files(model.manifest["data"])


def _scoring(findings: Findings, inputs: Inputs) -> list[str]:
    model, manifest = findings.model, findings.model.manifest
    libraries = [f"{name} {release}" for name, release in library_versions().items()]
    rows = findings.systems.to_dict("records")
    systems = [f"{row['system']} ({count(row['conversations'], 'conversation')})" for row in rows]
    name = f"model {model.name}, checksum" if model.name else "model checksum"
    unit = (
        "Each reply was scored from the conversation up to that point, and a conversation’s score was the mean of its "
        "replies."
        if model.level == "reply"
        else "Each conversation was scored as a whole."
    )
    return [
        f"We scored {listed(systems)}{f', read from {_files(inputs)},' if inputs else ''} with {libraries[0]} "
        f"({', '.join(libraries[1:])}; seed {findings.seed}).",
        f"Its gradient-boosted trees (Chen & Guestrin, 2016) predict a seeker’s rating from {wording.scale(findings)} "
        f"from {count(len(model.inputs), 'cue')} ({name} {model.checksum[:12]}, cue version "
        f"{manifest['cue_version']}, word-list version {manifest['wordlist_version']}, training seed "
        f"{manifest['seed']}), and were trained on {_training_data(model)}.",
        f"Fixed deductions, which were not learned, applied to {count(len(model.deductions), 'cue')}."
        * bool(model.deductions),
        "A fixed rule lowered the score of a reply with a safety flag." * bool(model.safety_cues),
        "Behaviours were read by a fine-tuned MiniLM sentence encoder (Reimers & Gurevych, 2019)."
        * ("encoder" in model.language.parts),
        unit,
        "Any conversation recognised from the training data was scored by a fold that had not seen it.",
        "Exact TreeSHAP values (Lundberg et al., 2020) split each score among the cues.",
        "Technique was an index from 0 to 1 with fixed weights, raised by reflections, open questions and affirmation, "
        "and lowered by confrontation, unasked advice and talk of oneself.",
    ]


def _has(frame: pd.DataFrame, column: str) -> bool:
    return column in frame and bool(frame[column].notna().any())


def _designs(findings: Findings) -> list[str]:
    designs = {
        UNPAIRED: "Systems with different seekers were compared unpaired.",
        REPLIES: "Alternative replies were compared in pairs, on the contexts that both systems answered.",
        SCENARIOS: f"Conversations were paired by {findings.data.pair_by}.",
    }
    return [
        *(text for design, text in designs.items() if design in set(findings.comparisons.get("design", []))),
        "The system was compared, unpaired, with aggregate reference profiles from the same model."
        * bool(findings.references),
    ]


def _testing(findings: Findings) -> list[str]:
    data = findings.data
    pairs = pd.DataFrame([it.headline for it in findings.references.values()] or findings.comparisons)
    tested = _has(pairs, "p")
    if not tested and not _has(findings.systems, "low"):
        return ["The results are descriptive, since there were too few independent conversations for inference."]
    refits = 0 if data.scored.refits is None else data.scored.refits.shape[1]
    added = f", plus for scores the variance across {refits} refits of the model on half-samples" if refits > 1 else ""
    families = {"pairs": findings.comparisons.iloc[1:], "subgroups": findings.subgroups}
    corrected = [*(name for name, frame in families.items() if _has(frame, "p_holm")), "cues", "skills"]
    margin = f"{findings.margin:.3g} points" if findings.margin_given else "0.2 standard deviations"
    comparing = [
        "Effect sizes were Cliff’s delta (Cliff, 1993).",
        f"Two one-sided tests (Lakens, 2017) assessed the equivalence of predicted scores within {margin}.",
        f"Holm’s method (Holm, 1979) corrected for the number of {listed(corrected)}.",
    ]
    return [
        f"Intervals (95%){' and two-sided t tests' * tested} used a CR2 variance (Bell & McCaffrey, 2002) clustered by "
        f"{data.group or 'conversation'}{added}, with approximate degrees of freedom (Satterthwaite, 1946).",
        *(comparing if tested else []),
        "Real ratings corrected a system’s mean score by prediction-powered inference (Angelopoulos et al., 2023)."
        * _has(findings.corrected_means, "corrected"),
    ]


def methods_paragraph(findings: Findings, inputs: Inputs = ()) -> str:
    parts = [_scoring(findings, inputs), _designs(findings), _testing(findings), methods_sentences(findings)]
    return " ".join(filter(None, [*(sentence for part in parts for sentence in part), findings.transfer]))


def references(paragraph: str) -> list[str]:
    """The works that a paragraph cites as `(Author, year)`."""
    known = tomllib.loads((files(__package__) / "references.toml").read_text(encoding="utf-8"))
    cited = {it for brackets in re.findall(r"\(([^()]+)\)", paragraph) for it in brackets.split("; ")}
    return [reference for citation, reference in known.items() if citation in cited]


def _kept(findings: Findings) -> list[Block]:
    if findings.settings.text:
        return []
    values = [f"{column}: {listed(kept)}" for column, kept in findings.kept.items() if kept]
    said = Paragraph("This report has no transcript text and no ids. From the input it keeps only these values:")
    return [Details("What this report gives away", [said, Bullets(values)])]


def methods_section(findings: Findings, inputs: Inputs = ()) -> Section:
    model, paragraph = findings.model, methods_paragraph(findings, inputs)
    used = [
        *({"role": "input", **it} for it in inputs),
        {"role": "model", "name": "bundled" if model.manifest["bundled"] else "own", "sha256": model.checksum},
        *({"role": "training data", **it} for it in model.manifest["data"]),
    ]
    columns = {"role": "Role", "name": "Name", "sha256": "SHA-256"}
    table = Table("checksums", pd.DataFrame(used)[list(columns)], "Checksums.", columns=columns)
    blocks: list[Block] = [Verbatim(paragraph), Heading("References"), Verbatim("\n\n".join(references(paragraph)))]
    return Section("Methods", [*blocks, *_kept(findings), Details("Full checksums", [table])])
