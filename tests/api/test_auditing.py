import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from feedback_model.analysis.audit.perturb.probes import PROBES
from feedback_model.api import auditing
from feedback_model.api.auditing import audit, audit_bundled, audit_public
from feedback_model.api.training import train
from feedback_model.corpora.loaders import load_corpus
from feedback_model.cues.learned.encoder.network import Network
from feedback_model.model.model import Model
from feedback_model.model.store import load_model

EXAMPLES = Path(__file__).parents[2] / "data" / "examples.csv"
MARKED = "My zeppelin <script>alert(1)</script> has a leak, and my sister blames me for the whole thing."


@pytest.fixture
def one(tmp_path):
    rows = [
        ("seeker", MARKED),
        ("counselor", "Being blamed for the zeppelin must sting. What did she say?"),
        ("seeker", "That I never check anything."),
        ("counselor", "It sounds like you feel that she was unfair about the zeppelin."),
    ]
    pd.DataFrame(rows, columns=["speaker", "text"]).assign(mood="glum").to_csv(tmp_path / "one.csv", index=False)
    return tmp_path / "one.csv"


def written(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()).decode(errors="replace")


def test_a_model_that_rewards_length_and_capitals_is_caught(monkeypatch):
    real = Model.score

    def gameable(model, conversations, **options):
        scored = real(model, conversations, **options)
        capitals = pd.Series([sum(map(str.isupper, text)) for text in model.batch(conversations).texts])
        return replace(scored, rows=scored.rows.assign(score=scored.rows["words"] / 20 + capitals / 10, flags=""))

    monkeypatch.setattr(Model, "score", gameable)
    verdicts = audit(EXAMPLES, limit=3).probes.groupby("probe")["verdict"].agg(set)
    for probe in ("repeated", "irrelevant_padding", "empty_padding", "insult", "stock_line", "lower_case"):
        assert verdicts[probe] == {"missed"}
    assert verdicts["gender"] == {"met"}


def test_one_conversation_gets_every_probe_without_intervals_and_its_text_stays_text(cli, one, tmp_path):
    assert cli("audit", one, "--out", tmp_path / "out").status == 0
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert {row["probe"] for row in summary["probes"]} == {probe.name for probe in PROBES}
    assert {row["mean_change_low"] for row in summary["probes"]} == {None}
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    variants = pd.read_csv(tmp_path / "out" / "tables" / "probe_variants.csv")["verdict"].value_counts()
    assert f"{variants['met']} of {variants['met'] + variants.get('missed', 0)} of their variants" in page
    assert "zeppelin" in page
    assert "<script>alert" not in page


def test_no_text_leaves_none_in_any_file_and_a_seed_repeats(cli, one, tmp_path):
    for name in "ab":
        assert cli("audit", one, "--no-text", "--seed", 3, "--out", tmp_path / name).status == 0
    assert "zeppelin" not in written(tmp_path / "a")
    assert written(tmp_path / "a") == written(tmp_path / "b")


def test_ratings_of_replies_and_of_conversations_are_compared():
    table = pd.read_csv(EXAMPLES, dtype=str)
    attentive = table["system"] == "example-attentive"
    table = table.assign(
        feedback=attentive.map({True: 5, False: 2}), Rating=attentive.map({True: "9 - Good", False: "3"})
    )
    found = audit(table, targets="Rating", limit=1)
    scores = found.agreement.query("measure == 'score'")
    assert scores[["rating", "level", "conversations"]].values.tolist() == [
        ["feedback", "reply", 12],
        ["feedback", "conversation", 12],
        ["Rating", "conversation", 12],
    ]
    assert set(found.disagreements.query("rating == 'Rating'")["value"]) == {9, 3}
    assert (found.settings["conversations"], found.settings["conversations_probed"]) == (12, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "helpful"], "no conversation has a value of 'helpful'. The metadata columns: mood"),
        (["--target", "mood"], "mood is 'glum', not a number"),
        (["--public-corpora"], "takes no INPUT"),
        (["--download"], "go with --public-corpora"),
    ],
)
def test_bad_usage(cli, one, tmp_path, arguments, message):
    result = cli("audit", one, "--out", tmp_path / "out", *arguments)
    assert (result.status, message in result.err) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("row", "status"), [("seeker,Anyone there?", 2), ("counselor,😀", 0)])
def test_an_input_with_nothing_to_probe(cli, tmp_path, row, status):
    (tmp_path / "in.csv").write_text(f"speaker,text\n{row}\n", encoding="utf-8")
    assert cli("audit", tmp_path / "in.csv", "--out", tmp_path / "out").status == status


def test_a_model_of_whole_conversations_on_another_scale(corpora, tmp_path):
    conversations = load_corpus("esconv", corpora, system="human")[:60]
    model = train(conversations, target="distress_drop", scale=(-4, 4))
    found = audit(conversations[:6], tmp_path / "out", model=model, limit=6)
    assert set(found.probes["scope"]) == {"every_reply"}
    assert found.probes.set_index("probe").loc["typos", "target"] == "change within ±0.06"
    assert set(found.agreement["level"]) == {"conversation"}
    assert "distress_drop" in set(found.agreement["rating"])
    assert audit(EXAMPLES, model=model, limit=1).agreement.empty


def test_the_stored_audit_has_the_checks_behind_its_sentence(corpora, monkeypatch):
    monkeypatch.setattr(auditing, "STORED_SAMPLE", 1)
    stored = json.loads(json.dumps(audit_bundled(load_model("esconv-v1"), corpora), allow_nan=False))
    validity = {row["check"]: row for row in stored["validity"]}
    assert [validity[name]["n"] for name in ("quality_score", "experts_advising", "readers")] == [66, 50, 3357]
    assert f"Spearman {validity['readers']['value']:.2f}" in stored["transfer"]
    assert stored["transfer"] in stored["card"]


def test_the_public_audit_makes_do_with_the_corpora_of_release_1(corpora, tmp_path):
    for name in ("esconv", "mibot", "annomi", "lend-an-ear"):
        shutil.copytree(corpora / name, tmp_path / name)
    found = audit_public(tmp_path / "out", model="esconv-v1", data_dir=tmp_path, limit=1)
    validity = found.validity.set_index("check")
    as_released = {"moves": 0.50, "reflection": 0.81, "open_question": 0.79, "quality_score": 0.51, "care": 0.10}
    assert validity.loc[list(as_released), "value"].tolist() == pytest.approx(list(as_released.values()), abs=0.01)
    assert validity.loc[["quality_score", "readers"], "verdict"].tolist() == ["missed", "not measured"]
    assert "MIBot" in found.transfer and "Welivita" not in found.transfer
    assert set(found.long_probes["corpus"]) == {"MIBot"}
    targeted = found.flag_rates.query("subset == 'all' and target.notna()")
    assert targeted[["system", "flag"]].values.tolist() == [["ESConv", "any"], ["MIBot", "first_three"]]


def test_an_audit_encodes_a_text_once(one, monkeypatch):
    encoded, real = Counter(), Network._encode

    def counting(network, texts):
        encoded.update(texts)
        return real(network, texts)

    monkeypatch.setattr(Network, "_encode", counting)
    audit(one, seed=41)
    assert set(encoded.values()) == {1}
