"""Each target, and the commands that are timed for it. To add one, write a function and list it in `MEASURES`."""

import filecmp
import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from benchmarks import peers, rated_report
from benchmarks.process import BenchmarkError, Usage, run

HERE = Path(__file__).parent
ROOT = HERE.parent
OURS = (sys.executable, "-m", "feedback_model")
# It has no encoder, so it shows the cost of everything else, also at sizes that the encoder needs half an hour for.
LEXICAL = ("--model", "esconv-v1")
MILLION = 1_000_000
PEER_MESSAGES = 4000
REPEATS = 3


@dataclass(frozen=True)
class Row:
    """A line of the table. `met` is None where no target applies."""

    measure: str
    figures: str
    result: str
    target: str = "none"
    met: bool | None = None


@dataclass
class Bench:
    """The inputs, and each command's usage, measured on first use."""

    esconv: Path
    scratch: Path
    peers: Path
    large: int
    peer_messages: int
    repeats: int
    peer_versions: str = ""
    _timed: dict[tuple, Usage] = field(default_factory=dict)

    def time(self, *command: object, once: bool = False) -> Usage:
        if command not in self._timed:
            runs = [run(command) for _ in range(1 if once else self.repeats)]
            seconds = statistics.median(usage.seconds for usage in runs)
            self._timed[command] = Usage(seconds, max(usage.peak_bytes for usage in runs))
        return self._timed[command]

    @cached_property
    def _esconv_parts(self) -> tuple[int, str]:
        records = json.loads(self.esconv.read_text(encoding="utf-8"))
        return sum(len(record["dialog"]) for record in records), json.dumps(records[:1])

    @property
    def messages(self) -> int:
        return self._esconv_parts[0]

    def one_transcript(self) -> Path:
        path = self.scratch / "one.json"
        path.write_text(self._esconv_parts[1], encoding="utf-8")
        return path

    def built_input(self, messages: int) -> Path:
        path = self.scratch / f"{messages}.csv"
        if not path.exists():
            run([sys.executable, HERE / "large_input.py", self.esconv, messages, path])
        return path

    def cues(self) -> float:
        return self.time(*OURS, "cues", self.esconv, *LEXICAL, "--out", self.scratch / "cues.csv").seconds

    def default_score(self, path: Path) -> Usage:
        return self.time(*OURS, "score", path, "--out", self.scratch / f"default-{path.stem}.csv", once=True)

    def imports(self) -> float:
        return self.time(sys.executable, "-c", "import spacy, xgboost, pandas").seconds

    def scores(self, messages: int, jobs: int) -> Path:
        return self.scratch / f"scores-{messages}-{jobs}.csv"

    def score(self, messages: int, *, jobs: int = 1) -> Usage:
        command = ("score", self.built_input(messages), *LEXICAL, "--jobs", jobs, "--out", self.scores(messages, jobs))
        return self.time(*OURS, *command, once=messages == self.large)

    def peer(self, name: str, messages: int, *, once: bool = False) -> float:
        self.peer_versions = self.peer_versions or peers.prepare(self.peers)
        return self.time(
            self.peers / "bin" / "python", HERE / "run_peer.py", name, self.esconv, messages, once=once
        ).seconds


def at_most(limit: float, measure: str, ours: float, base: float, *, unit: str = "s") -> Row:
    digits = 2 if unit == "s" else 0
    figures = f"{ours:,.{digits}f} {unit} and {base:,.{digits}f} {unit}"
    return Row(measure, figures, f"{ours / base:.2f} times", f"at most {limit:g}", ours / base <= limit)


def tokenizer(bench: Bench) -> list[Row]:
    measure = f"`cues --model esconv-v1` on ESConv's {bench.messages:,} messages, and spaCy's bare tokenizer"
    return [at_most(2, measure, bench.cues(), bench.peer("tokenizer", bench.messages))]


def _against_slow_peer(bench: Bench, name: str, limit: float | None, command: str, ours: float) -> Row:
    """The peer's time on a sample is projected to all messages, with its start-up counted only once."""
    sample = min(max(bench.peer_messages, 2), bench.messages)
    start, sampled = bench.peer(name.lower(), 1), bench.peer(name.lower(), sample, once=True)
    if sampled <= start:
        raise BenchmarkError(f"{sample} messages are too few to time {name} on. Raise --peer-messages.")
    theirs = start + (sampled - start) * (bench.messages - 1) / (sample - 1)
    times = theirs / ours
    how = f" (projected from {sample:,} messages)" if sample < bench.messages else ""
    figures = f"{bench.messages / ours:,.0f} and {bench.messages / theirs:,.0f} messages/s"
    target = (f"at least {limit:g}", times >= limit) if limit else ()
    return Row(f"Rate of `{command}` on ESConv, and of {name}{how}", figures, f"{times:.1f} times", *target)


def textdescriptives(bench: Bench) -> list[Row]:
    return [_against_slow_peer(bench, "TextDescriptives", 20, "cues --model esconv-v1", bench.cues())]


def empath(bench: Bench) -> list[Row]:
    return [_against_slow_peer(bench, "Empath", None, "cues --model esconv-v1", bench.cues())]


def explain(bench: Bench) -> list[Row]:
    usage = bench.time(*OURS, "score", bench.esconv, *LEXICAL, "--explain", "--out", bench.scratch / "explained.csv")
    return [at_most(2, "`score --explain` and `cues` on ESConv, with esconv-v1", usage.seconds, bench.cues())]


def startup(bench: Bench) -> list[Row]:
    one, helped = bench.time(*OURS, "score", bench.one_transcript()), bench.time(*OURS, "--help")
    return [
        at_most(1.5, "`score` on one transcript, and `import spacy, xgboost, pandas`", one.seconds, bench.imports()),
        at_most(0.25, "`--help`, and those imports", helped.seconds, bench.imports()),
    ]


def growth(bench: Bench) -> list[Row]:
    large, small = bench.score(bench.large), bench.score(bench.large // 10)
    sizes = f"`score` on {bench.large:,} and on {bench.large // 10:,} messages, with esconv-v1"
    return [
        at_most(11, f"Time of {sizes}", large.seconds, small.seconds),
        at_most(1.5, f"Peak memory of {sizes}", large.peak_bytes / 1e6, small.peak_bytes / 1e6, unit="MB"),
    ]


def _under(limit: float, command: str, usage: Usage, messages: int) -> Row:
    peak = usage.peak_bytes / 1e9
    target = (f"under {limit:g} GB", peak < limit) if messages >= MILLION else ()
    measure = f"Peak memory of `{command}` on {messages:,} messages, with esconv-v1"
    return Row(measure, f"ran for {usage.seconds:.0f} s", f"{peak:.2f} GB", *target)


def score_memory(bench: Bench) -> list[Row]:
    return [_under(1.5, "score", bench.score(bench.large), bench.large)]


def report_memory(bench: Bench) -> list[Row]:
    command = ("report", bench.built_input(bench.large), *LEXICAL, "--out", bench.scratch / "report")
    usage = bench.time(*OURS, *command, once=True)
    return [_under(3, "report", usage, bench.large)]


def jobs(bench: Bench) -> list[Row]:
    one, two = bench.score(bench.large).seconds, bench.score(bench.large, jobs=2).seconds
    if not filecmp.cmp(bench.scores(bench.large, 1), bench.scores(bench.large, 2), shallow=False):
        raise BenchmarkError("--jobs 1 and --jobs 2 wrote different scores")
    measure = f"`score --jobs 2` and `--jobs 1` on {bench.large:,} messages, with esconv-v1"
    return [
        Row(measure, f"{two:.2f} s and {one:.2f} s", f"{one / two:.2f} times as fast", "at least 1.6", one / two >= 1.6)
    ]


def train(bench: Bench) -> list[Row]:
    usage = bench.time(*OURS, "train", bench.esconv, "--out", bench.scratch / "model", once=True)
    return [at_most(10, "`train` with validation, and `score`, on ESConv", usage.seconds, _scoring(bench))]


def _scoring(bench: Bench) -> float:
    return bench.default_score(bench.esconv).seconds


def encoder(bench: Bench) -> list[Row]:
    return [_against_slow_peer(bench, "TextDescriptives", 2, "score", _scoring(bench))]


def encoder_memory(bench: Bench) -> list[Row]:
    sizes = (bench.large // 16, bench.large // 64)
    large, small = (bench.default_score(bench.built_input(size)).peak_bytes / 1e6 for size in sizes)
    measure = f"Peak memory of `score` on {sizes[0]:,} and on {sizes[1]:,} messages"
    row = at_most(1.5, measure, large, small, unit="MB")
    return [replace(row, target=f"{row.target}, and under 1 GB", met=row.met and large < 1000)]


def one_reply(bench: Bench) -> list[Row]:
    ms = json.loads(subprocess.run([sys.executable, HERE / "one_reply.py"], capture_output=True, check=True).stdout)
    over = f"median over {ms['replies'] - 1} replies in their context"
    return [
        Row("`score_reply`, warm", over, f"{ms['score']:.0f} ms", "under 50 ms", ms["score"] < 50),
        Row("The workbench's answer to an edit", over, f"{ms['edit']:.0f} ms", "under 300 ms", ms["edit"] < 300),
    ]


def rated(bench: Bench) -> list[Row]:
    usage = rated_report.measure(bench.esconv.parents[1], bench.scratch)
    result, met = (
        f"{usage.seconds:.0f} s, {usage.peak_bytes / 1e9:.2f} GB",
        usage.seconds < 180 and usage.peak_bytes < 2e9,
    )
    return [Row("`report` on 6,000 rated replies", "Welivita, with drivers", result, "under 180 s and 2 GB", met)]


def wheel(bench: Bench) -> list[Row]:
    run([sys.executable, "-m", "build", "--outdir", bench.scratch / "dist", ROOT])
    size = next((bench.scratch / "dist").glob("*.whl")).stat().st_size / 1e6
    return [Row("The wheel", "with both bundled models and the encoder", f"{size:.1f} MB", "under 40 MB", size < 40)]


MEASURES: dict[str, Callable[[Bench], list[Row]]] = {
    measure.__name__.replace("_", "-"): measure
    for measure in (
        encoder,
        encoder_memory,
        one_reply,
        startup,
        train,
        rated,
        wheel,
        tokenizer,
        textdescriptives,
        empath,
        explain,
        growth,
        score_memory,
        report_memory,
        jobs,
    )
}
