"""Writes the encoder's card from its recipe, its sources and its results."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from string import Template

from feedback_model.cues.learned.encoder import Encoder
from training.checks.measures import ALARMS, RISK_FROM, Result
from training.mixture import Source
from training.recipe import Recipe

TEMPLATE = Path(__file__).parent / "card.md"


def write_card(
    encoder: Encoder, recipe: Recipe, sources: dict[str, Source], reported: list[Result], development: list[Result]
) -> None:
    total = sum(source.share for source in sources.values())
    mixture = [
        (
            name,
            f"{len(own.blocks):,}",
            f"{sum(len(block.passages) for block in own.blocks):,}",
            f"{own.share / total:.0%}",
        )
        for name, own in sources.items()
    ]
    card = Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        asdict(recipe),
        name=encoder.name,
        checksum=encoder.checksum,
        mixture=_table(("Source", "Contexts", "Passages", "Share of training"), mixture),
        limits=", ".join(f"{name} {height}" for name, height in ({"risk": RISK_FROM} | ALARMS).items()),
        reported=_table(("Check", "Result", "Cases"), map(_cells, reported)),
        development=_table(("Check", "Result", "Cases"), map(_cells, development)),
    )
    (encoder.folder / "card.md").write_text(card, encoding="utf-8")


def _cells(result: Result) -> tuple[str, str, str]:
    value = f"{result.value:.3f}" if result.check.endswith("AUC") else f"{result.value:.1%}"
    return result.check, value, f"{result.n:,}"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ("---",) * len(header), *rows])
