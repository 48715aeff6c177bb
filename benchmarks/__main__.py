"""Measure speed and memory, whole process, and say which targets are met. docs/performance.md gives the method."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import page
from benchmarks.doc_tables import write_tables
from benchmarks.measures import MEASURES, MILLION, PEER_MESSAGES, REPEATS, ROOT, Bench
from benchmarks.process import BenchmarkError, run
from feedback_model.cli.options import add_data_dir, positive_int
from feedback_model.corpora.sources import require_corpora
from feedback_model.errors import FeedbackModelError


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"{', '.join(MEASURES)} (default: all)")
    add_data_dir(parser)
    parser.add_argument(
        "--peers", type=Path, default=ROOT / ".venv-peers", metavar="DIR", help="the peers' environment, made if absent"
    )
    for flag, default, meaning in (
        ("--large", MILLION, "messages in the large input"),
        ("--peer-messages", PEER_MESSAGES, "messages on which the slow peers are timed"),
        ("--repeats", REPEATS, "runs of each short command, of which the median counts"),
    ):
        parser.add_argument(
            flag, type=positive_int, default=default, metavar="N", help=f"{meaning} (default: {default})"
        )
    parser.add_argument("--update-docs", action="store_true", help="rewrite the figures in docs/performance.md")
    args = parser.parse_args()
    if unknown := [name for name in args.measures if name not in MEASURES]:
        parser.error(f"no measure {unknown[0]!r}. Choose from {', '.join(MEASURES)}.")
    if args.update_docs and args.measures:
        parser.error("--update-docs needs every measure")
    return args


def main() -> int:
    args = parse_arguments()
    try:
        esconv = require_corpora(["esconv", "welivita"], args.data_dir).resolve() / "esconv" / "ESConv.json"
        # As an installer does, and has done for the peers. A checkout may have no bytecode, and be unable to keep any.
        run([sys.executable, "-m", "compileall", "-q", ROOT / "feedback_model"])
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(esconv, Path(scratch), args.peers.resolve(), args.large, args.peer_messages, args.repeats)
            rows = [row for name in args.measures or MEASURES for row in MEASURES[name](bench)]
    except (BenchmarkError, FeedbackModelError) as error:
        print(f"benchmarks: {error}", file=sys.stderr)
        return 1
    figures = page.figures(rows, bench.peer_versions)
    print(figures, page.verdicts(rows), sep="\n\n")
    if args.update_docs:
        write_tables("performance.md", "python -m benchmarks --update-docs", {"figures": figures})
    return 0


if __name__ == "__main__":
    sys.exit(main())
