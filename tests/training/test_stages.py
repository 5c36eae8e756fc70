import math

import numpy as np
import pytest

from groundwire.errors import InputError
from groundwire.models.hub import onnx_folder, weights_folder
from groundwire.retrieval import open_search
from groundwire.retrieval.snippets import passage
from groundwire.runtime.events import listening
from groundwire.schemas.settings import Settings
from groundwire.training.corpus import Passage, hold_out, in_turns, read_corpus, read_records
from groundwire.training.flaws import Asked, flaw_of
from groundwire.training.measure import Case, compare, grade, labelled_cases, mark
from groundwire.training.options import Options
from groundwire.training.questions import Pair
from groundwire.training.ranking import Scorer
from groundwire.training.report import TrainingReport
from groundwire.training.samples import Sample, mine
from groundwire.training.workspace import Memo
from tests.standins.models import DEFAULT_RERANKER

BEES = (
    "Colonies beside rapeseed fields gained more weight than those in woodland, "
    "but lost more workers over the winter."
)
OPTIONS = Options(
    base="base", questions=4, negatives=1, epochs=4, learning_rate=2e-5, seed=0, concurrency=1
)


def unheard(*_):
    pass


def sample(question, positive, *negatives, document=None):
    return Sample(
        discipline="Any",
        question=question,
        positive=positive,
        negatives=negatives,
        document=document or positive,
        held_out=False,
        keywords_suffice=False,
    )


@pytest.mark.slow
def test_a_few_real_steps_widen_the_margin_and_keep_the_level_of_scores(tmp_path):
    import torch
    import transformers

    from groundwire.training.fit import fit

    samples = [
        sample("What harms hives?", "Mites weaken bee colonies.", "Hives are wooden boxes."),
        sample("Why does concrete crack?", "Frozen water swells.", "Concrete is grey."),
        sample("What slows a query?", "Missing indexes force scans.", "A query is a request."),
        sample("How do stars die?", "Their cores collapse.", "Film stars are famous."),
    ]

    @torch.no_grad()
    def logits(folder):
        """A row per question: its positive's logit, then its negative's."""
        model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        pairs = [[one.question, text] for one in samples for text in (one.positive, *one.negatives)]
        return model(**tokenizer(pairs, padding=True, return_tensors="pt")).logits.view(-1, 2)

    base = weights_folder(DEFAULT_RERANKER)
    fit(base, samples, tmp_path / "trained", OPTIONS, unheard)
    before, after = logits(base), logits(tmp_path / "trained")
    margin_before, margin_after = ((rows[:, 0] - rows[:, 1]).mean() for rows in (before, after))
    assert margin_after > margin_before + 1
    assert after.mean().item() == pytest.approx(before.mean().item(), abs=0.15)
    assert after.std().item() == pytest.approx(before.std().item(), abs=0.15)


@pytest.mark.slow
def test_a_question_meets_other_positives_but_none_from_its_own_document():
    from groundwire.training.fit import contest

    batch = [sample("?", "a", "x", document="1"), sample("?", "b", document="1"), sample("?", "c")]
    assert contest(batch[0], batch) == ["a", "x", "c"]


def test_negatives_are_relevant_but_neither_copies_nor_answers(tmp_path):
    question = "How tall is the Tokyo Skytree?"
    texts = {
        "positive": "At 634 metres, the Skytree rises above all else in the Sumida ward of Tokyo.",
        "copy": "At 634 metres, the Skytree rises above all else in the Sumida ward.",
        "answer": "The Tokyo Skytree is 634 m tall.",
        "hard": "The Tokyo Skytree opened to visitors in 2012.",
        "easy": "The cat is asleep.",
    }
    passages = [Passage(text, name, name) for name, text in texts.items()]
    base = Scorer(onnx_folder(DEFAULT_RERANKER, "rerank"), Memo(tmp_path / "scores"))
    [mined] = mine([Pair(question, passages[0], False)], passages, set(), base, 3, unheard)
    assert mined.negatives == [texts["hard"], texts["easy"]]


@pytest.mark.parametrize(
    ("question", "flaw"),
    [
        ("Do rapeseed fields help colonies survive winter?", None),
        ("Does the passage of winter cost colonies their workers?", None),
        ("What does the passage say about rapeseed fields?", "leans on the passage"),
        ("Which colonies gained weight in this study?", "leans on the passage"),
        ("Which colonies gained weight in the study?", "leans on the passage"),
        ("What does Table 2 show of rapeseed fields?", "leans on the passage"),
        ("Rapeseed fields are bad for colonies.", "asks nothing"),
        ("According to the text what helps colonies in winter?", "leans on the passage"),
        ("Based on the text provided, do colonies like rapeseed?", "leans on the passage"),
        ("Which fields are discussed in the article for colonies?", "leans on the passage"),
        ("What did the researchers find about rapeseed fields?", "leans on the passage"),
        ("Does Section 230 protect colonies beside woodland?", None),
        ("本文讨论了什么？", "leans on the passage"),
        ("Why colonies beside rapeseed fields gained more weight?", "copies it"),
        ("Why does repeated frost damage concrete?", "strays from it"),
    ],
)
def test_flaws(question, flaw):
    assert flaw_of(question, BEES) == flaw


def test_a_repeat_may_add_or_drop_a_word_but_not_change_one():
    asked = Asked()
    assert asked.admit("What limits the yield of winter wheat?")
    assert not asked.admit("what limits winter wheat yields?")
    assert not asked.admit("What limits the yield of wheat?")
    assert not asked.admit("What mostly limits the yield of winter wheat?")
    assert asked.admit("What limits the yield of winter barley?")


def test_a_folder_has_a_subfolder_per_discipline(tmp_path):
    files = {"Bees/2030/a.md": BEES, "Bees/copy.txt": BEES, "Law/b.txt": BEES[::-1], "c.txt": "Hi"}
    for name, text in {**files, "Law/broken.pdf": "?"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    events = []
    with listening(events.append):
        passages = read_corpus(tmp_path)
    assert [(p.discipline, p.document) for p in passages] == [
        ("Bees", "Bees/2030/a.md"),
        ("Law", "Law/b.txt"),
    ]
    assert len(events) == 2


async def test_training_and_testing_show_the_reranker_what_serving_does(tmp_path):
    for discipline in ("Law", "Life"):
        (tmp_path / discipline).mkdir()
    (tmp_path / "Law/torts.txt").write_text("Negligence.")
    (tmp_path / "Life/bees.md").write_text(f"# On bees\n\n## Winter\n\n{BEES}")
    question, shown = "Do colonies lose workers?", set()
    served, *_ = await open_search(Settings(docs=tmp_path)).search(question, "months")

    class Recorder:
        def scores(self, _, texts):
            shown.update(texts)
            return [0.5] * len(texts)

    _, own = read_corpus(tmp_path)
    [mined] = mine([Pair(question, own, False)], [own], set(), Recorder(), 1, unheard)
    mark([Case(question, read_records(tmp_path)[1:], {own.record})], Recorder(), "", unheard)
    assert shown == {mined.positive} == {passage(served)}
    assert mined.positive == f"On bees > Winter (Life/bees.md): {BEES}"


def test_a_spreadsheets_csv_reads_like_a_clean_file(tmp_path):
    lines = [
        "Our corpus;",
        "Text;DISCIPLINE ",
        f"{BEES};Life sciences",
        ";",
        f"{BEES}!;life Sciences",
    ]
    (tmp_path / "corpus.csv").write_text("\r\n".join(lines), encoding="utf-16")
    passages = read_corpus(tmp_path / "corpus.csv")
    assert [passage.discipline for passage in passages] == ["Life sciences"] * 2
    assert len({passage.document for passage in passages}) == 2


def test_a_corpus_of_one_document_cannot_be_tested():
    with pytest.raises(InputError, match="two documents"):
        hold_out([Passage(BEES, "", "only", "Bees")], seed=0)


def test_a_long_document_does_not_crowd_out_short_ones():
    passages = [Passage(str(n), "", "long" if n > 1 else f"short {n}") for n in range(100)]
    assert len({passage.document for passage in in_turns(passages, seed=0)[:3]}) == 3


@pytest.mark.parametrize("cell", ['"[1, 2]"', '"1, 2"', "1|2", "\"['1', '2']\""])
def test_relevant_ids_may_be_listed_in_several_ways(tmp_path, cell):
    (tmp_path / "corpus.csv").write_text("id,text\n1,Bees fly.\n2,Ants walk.\n")
    (tmp_path / "queries.csv").write_text(f"question,relevant\nDo bees fly?,{cell}\n")
    [case] = labelled_cases(tmp_path / "queries.csv", tmp_path / "corpus.csv")
    assert case.relevant == {"1", "2"}
    assert [passage.record for passage in case.candidates] == ["1"]


def test_ndcg_and_reciprocal_rank():
    assert grade(["a", "b"], {"a"}) == (100, 100)
    assert grade(["x", "y"], {"a"}) == (0, 0)
    assert grade([*"0123456789", "a"], {"a"}) == (0, pytest.approx(100 / 11))
    ndcg = 100 * (1 / 2) / (1 + 1 / math.log2(3))
    assert grade(["x", "y", "a"], {"a", "missed"}) == pytest.approx((ndcg, 100 / 3))


def report_of(gains, name="All"):
    before = np.random.default_rng(0).uniform(0, 90, (len(gains), 2))
    row = compare(name, before, before + np.array(gains)[:, None])
    return TrainingReport.model_construct(disciplines=[], overall=row, hard=None, labelled=None)


@pytest.mark.parametrize(
    ("gains", "finding"),
    [
        ([1, 2] * 10, "is better"),  # Far less than questions differ by: only pairing shows it.
        ([-9, 10] * 10, "is no better"),
        ([0] * 20, "is no better"),
        ([-1, -2] * 10, "is worse"),
        ([9, 9], "cannot be told"),
    ],
)
def test_the_verdict_follows_the_paired_interval(gains, finding):
    report = report_of(gains)
    assert finding in str(report)
    assert report.improved is (finding == "is better")


def test_a_disciplines_name_stays_text_in_markdown():
    table = report_of([1], "<img src=x> | [a](b)")._repr_markdown_()
    assert "<img" not in table
    assert "[a]" not in table
    assert len({line.count("|") for line in table.splitlines()[:3]}) == 1


def test_a_title_spelled_in_two_ways_is_one_document(tmp_path):
    lines = ["title,discipline,text", f'On bees,Life,"{BEES}"', f'On\xa0Bees,Life,"{BEES}!"']
    (tmp_path / "corpus.csv").write_text("\n".join(lines), encoding="utf-8")
    assert [passage.document for passage in read_corpus(tmp_path / "corpus.csv")] == ["On bees"] * 2


def test_rows_without_a_document_go_by_their_title_or_get_a_warning(tmp_path):
    lines = ["document,title,discipline,text", f',On bees,Life,"{BEES}"', f',,Life,"{BEES}!"']
    (tmp_path / "corpus.csv").write_text("\n".join(lines))
    events = []
    with listening(events.append):
        passages = read_corpus(tmp_path / "corpus.csv")
    assert [passage.document for passage in passages] == ["On bees", "row 2"]
    assert "1 of 2 rows" in events[0]["message"]
