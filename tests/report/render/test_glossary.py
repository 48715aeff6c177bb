import re

from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.model.scored import FLAGS, SKILLS, TECHNIQUE_PARTS
from feedback_model.report.render.glossary import Glossary, Term, cue_terms


def linked(html):
    return re.findall(r'<a class="term"[^>]*>(.*?)</a>', str(html))


def test_every_cue_skill_flag_and_part_of_technique_is_defined():
    terms = Glossary(cue_terms(BUILT_IN)).terms
    kinds = {"cue": BUILT_IN, "flag": FLAGS, "skill": SKILLS, "technique": TECHNIQUE_PARTS}
    kinds["family"] = {cue.family for cue in BUILT_IN.values()} - {"context"}
    assert all(terms[f"{kind}:{name}"].definition for kind, names in kinds.items() for name in names)


def test_prose_links_whole_words_once_with_any_apostrophe():
    text = "Cliff’s delta for P and gpt-p: p = 0.3, p < 1, a gap, and Cliff's delta again."
    assert linked(Glossary().prose(text)) == ["Cliff’s delta", "p"]


def test_a_name_is_linked_in_quotes_or_as_a_cell_and_stays_text():
    glossary = Glossary([Term("cue:x", "<Advice>", "Telling.", "Cues")])
    assert linked(glossary.prose("<Advice> differs")) == []
    assert linked(glossary.prose("“<Advice> ‡” differs")) == linked(glossary.cell("<Advice> ‡")) == ["&lt;Advice&gt; ‡"]
    assert [term.key for term in glossary.by_kind(used_only=True)["Cues"]] == ["cue:x"]


def test_a_common_word_is_linked_once_in_a_section():
    glossary = Glossary()
    assert [linked(glossary.prose("A score.")) for _ in range(2)] == [["score"], []]
    glossary.start_section()
    assert linked(glossary.prose("A score.")) == ["score"]
