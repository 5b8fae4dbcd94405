"""The diagnosis in a record says what `diagnose` does, and gives away nothing of the corpus."""

from pathlib import Path

import pytest

import textgen_bench as tgb
from support import sentences, write
from textgen_bench._diagnosis import stored
from textgen_bench._diagnosis.stored import records_of, stored_findings
from textgen_bench._store.disk import write_document
from textgen_bench._store.records import RECORD, read_record

TEXTS = tgb.load_corpus("scenes[size=600]").train
REAL, FRESH = TEXTS[:300], TEXTS[300:500]
CHATTY = [f"Sure! Here is one: {text}" for text in FRESH[:50]] + FRESH[50:]


def summaries(samples, real):
    train, valid, test = (tgb.Split(sentences(*part)) for part in (real[2:], real[:1], real[1:2]))
    records = records_of(tgb.Corpus(train=train, valid=valid, test=test))
    found = stored_findings(sentences(*samples), records, "texygen")
    return " ".join(finding.summary for finding in found)


def entered(samples):
    write(Path("corpus.txt"), REAL)
    tgb.enter(write(Path("mine.txt"), samples), name="mine", dataset="corpus.txt", metrics="bleu")
    return next(Path("runs").glob("results/*/*/mine*"))


def test_an_entered_row_has_its_findings_and_real_text_has_none(tgbench):
    row = entered(CHATTY)
    (finding,) = read_record(row).diagnosis
    assert finding.summary == "25% of samples start with 'sure ! here is one :'; no real text does."
    assert (finding.kind, finding.share, finding.samples) == ("overused", 0.25, [1, 2, 3])
    assert read_record(row.parent / "real-text").diagnosis is None


def test_a_phrase_that_only_the_corpus_has_is_withheld():
    found = summaries(FRESH, [f"zebulon quist : {text}" for text in REAL])
    assert "100% of real texts start with [withheld]; no sample does." in found
    assert "zebulon" not in found


@pytest.mark.parametrize("secret", ["zebulon owes", "zebulon quist owes the bank a lot of money"])
@pytest.mark.parametrize("around", ["{}", "dear all , {} , yours"])
def test_a_text_that_samples_copy_is_withheld(secret, around):
    found = summaries([around.format(secret)] * 100 + FRESH, [*REAL, secret])
    # Two words within new text are no leak, and the samples file spells them out too.
    assert ("zebulon" in found) == (secret == "zebulon owes" and around != "{}")
    assert "repeat an earlier sample" in found


def test_a_forged_diagnosis_fails_and_one_with_withheld_samples_holds(tgbench):
    entered(CHATTY + [f"Dear <unk>, {text}".title() for text in REAL[:40]] + REAL[40:60])
    row = next(tgb.publish("runs", "site", with_samples=True).parent.glob("*/*/mine*"))
    record = read_record(row)
    assert {"copying", "stray-marks"} <= {finding.kind for finding in record.diagnosis}
    assert not tgb.verify(row, datasets=["corpus.txt"]).problems
    first, *rest = record.diagnosis
    for change in ({"summary": "All is well."}, {"share": 0.01}):
        forged = [first.model_copy(update=change), *rest]
        write_document(row / RECORD, record.model_copy(update={"diagnosis": forged}))
        (problem,) = tgb.verify(row, datasets=["corpus.txt"]).problems
        assert "diagnosis is not the one" in problem


def test_a_diagnosis_that_fails_costs_no_score(tgbench, monkeypatch, caplog):
    monkeypatch.setattr(stored, "stored_findings", lambda *_: 1 / 0)
    record = read_record(entered(CHATTY))
    assert record.diagnosis is None and record.scores
    assert "gets no diagnosis" in caplog.text
