"""Trains an encoder, exports it, checks it and writes its card."""

import argparse
import logging
from pathlib import Path

from feedback_model.corpora.sources import data_folder
from feedback_model.cues.learned.encoder import Encoder
from training.card import write_card
from training.checks.development import development_results
from training.checks.reported import reported_results
from training.export import export
from training.fit import fit
from training.mixture import load_sources
from training.recipe import Recipe
from training.tokenizer import build_tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the encoder goes; its name is the encoder's")
    parser.add_argument("--data-dir", help="the folder of corpora (default: as for `feedback-model download`)")
    parser.add_argument("--heads", type=int, default=Recipe.heads, help="attention heads in a layer, up to 12")
    parser.add_argument("--neurons", type=int, default=Recipe.neurons, help="neurons in a layer, up to 1536")
    parser.add_argument("--steps", type=int, default=Recipe.steps)
    parser.add_argument("--no-fit", action="store_true", help="only check the encoder in the folder and write its card")
    options = parser.parse_args()
    if not options.no_fit and (options.folder / "text.onnx").exists():
        parser.error(f"{options.folder} already holds an encoder, which models may name. Choose a new folder.")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)

    data = data_folder(options.data_dir)
    recipe = Recipe(heads=options.heads, neurons=options.neurons, steps=options.steps)
    sources = load_sources(data)
    if not options.no_fit:
        tokenizer = build_tokenizer(recipe.base)
        export(fit(recipe, sources, tokenizer), tokenizer, options.folder)
    encoder = Encoder(options.folder)
    development = list(development_results(encoder, sources, data))
    write_card(encoder, recipe, sources, list(reported_results(encoder, data)), development)
    print(f"Wrote {options.folder / 'card.md'}")


if __name__ == "__main__":
    main()
