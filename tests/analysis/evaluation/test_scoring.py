import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import typer
from isrl_files import implicit, write_labels
from scipy.stats import bootstrap
from typer.testing import CliRunner

from arglink.analysis.evaluation.outcomes import distance
from arglink.analysis.evaluation.scoring import breakdown, compare, evaluate, score
from arglink.cli.evaluate import evaluate as command
from arglink.data.document import Role, Span
from arglink.data.errors import ArglinkError
from arglink.data.formats.predictions import write_predictions

GOAL, SOURCE = (Role(Span(1, 1, 2), "arrive.01", name) for name in ("arg4", "arg3"))


@pytest.fixture
def toy(tmp_path):
    """Two documents. In `a`, one link earns 2/3 and one is spurious; `b` has a role left unlinked."""
    write_labels(tmp_path, "a", implicit("arg4|arrive.01", 1, 1, (0, 3, 4)), implicit("arg3|arrive.01", 1, 1))
    gold = write_labels(tmp_path, "b", implicit("arg4|arrive.01", 1, 1, (1, 0, 0))).parent
    write_predictions(tmp_path / "out/a.predicted.json", {GOAL: Span(0, 3, 4), SOURCE: Span(0, 0, 1)})
    write_predictions(tmp_path / "out/b.predicted.json", {})
    return gold, tmp_path / "out"


def table(documents, sentences, rate=0.3, seed=0):
    places = [("toy", f"d{d}", s) for d in range(documents) for s in range(sentences)]
    frame = pd.DataFrame(places, columns=["corpus", "document", "sentence"])
    right = np.random.default_rng(seed).random(len(frame)) < rate
    return frame.assign(recoverable=True, linked=True, credit=right.astype(float))


@pytest.mark.parametrize(
    ("gold", "predicted", "f1"),
    [
        ("nombank", "test/nombank", 0.273514),
        ("msamr", "test/msamr", 0.080808),
        ("semeval", "test/semeval", 0.096927),
        ("nombank/wsj_2398.xml", "wsj_2398.txt", 0.150183),
    ],
)
def test_scores_equal_those_of_ogormans_scorer(data, gold, predicted, f1):
    found = evaluate(data / "isrl/data/test" / gold, data / "isrl/evaluation-examples" / predicted)
    assert found.f1 == pytest.approx(f1, abs=5e-7)
    assert found.low < found.f1 < found.high


def test_full_setting_by_hand(toy, caplog):
    found = evaluate(*toy)
    assert (found.precision, found.recall, found.f1) == pytest.approx((1 / 3, 1 / 3, 1 / 3))
    assert (found.roles, found.recoverable, found.linked) == (3, 2, 2)
    recall = found.breakdowns["distance"].set_index("distance")["recall"].to_dict()
    assert recall == pytest.approx({"same sentence": 0, "1 back": 2 / 3, "no filler": 0})
    assert list(found.breakdowns) == ["role", "distance"]
    assert not caplog.text


def test_link_only_scores_the_recoverable_roles_and_warns_of_abstentions(toy, caplog):
    found = evaluate(*toy, setting="link-only")
    assert (found.roles, found.precision, found.recall) == pytest.approx((2, 2 / 3, 1 / 3))
    assert "1 of 2 recoverable roles have no link" in caplog.text


def test_gold_scored_against_itself_is_perfect(toy):
    assert evaluate(toy[0], toy[0]).f1 == 1


def test_missing_and_extra_files_are_reported(toy, caplog):
    gold, out = toy
    (out / "b.predicted.json").rename(out / "c.predicted.json")
    (out / "notes.md").touch()
    assert evaluate(gold, out).recoverable == 2
    assert "1 of 2 documents have no file of predictions" in caplog.text
    assert "not scored: c.predicted.json, notes.md" in caplog.text


def test_a_link_for_an_unlisted_role_is_wrong_and_reported(toy, caplog):
    gold, out = toy
    before = evaluate(gold, out)
    write_predictions(out / "b.predicted.json", {SOURCE: Span(1, 0, 1)})
    after = evaluate(gold, out)
    assert after.precision == pytest.approx(2 / 9)
    assert after.signature == before.signature
    assert "1 predictions are for roles that the gold data does not list" in caplog.text


def test_folders_that_cannot_be_paired_are_refused(toy, tmp_path):
    gold, out = toy
    with pytest.raises(ArglinkError, match="holds no predictions"):
        evaluate(gold, tmp_path)
    with pytest.raises(ArglinkError, match="No such file"):
        evaluate(gold, tmp_path / "absent")
    (out / "a.txt").touch()
    with pytest.raises(ArglinkError, match="same document"):
        evaluate(gold, out)


def test_signature_follows_the_model_and_the_labels(toy, tmp_path):
    gold, out = toy
    before = evaluate(gold, out).signature
    (out / ".arglink").mkdir()
    (out / ".arglink/run.json").write_text('{"format": 1, "model": "default:abc"}')
    write_labels(tmp_path, "b", implicit("arg4|arrive.01", 1, 1, (1, 0, 3)))
    after = evaluate(gold, out).signature
    assert (before.model, after.model) == ("unknown", "default:abc")
    assert before.data != after.data
    for content, cause in [('{"format": 2}', "newer arglink"), ("[]", "damaged")]:
        (out / ".arglink/run.json").write_text(content)
        with pytest.raises(ArglinkError, match=cause):
            evaluate(gold, out)


def test_interval_agrees_with_scipys_bootstrap():
    outcomes = table(40, 10)
    means = outcomes.groupby("document")["credit"].mean().to_numpy()
    expected = bootstrap((means,), np.mean, method="percentile", random_state=0).confidence_interval
    found = score(outcomes)
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.006)
    assert found == score(outcomes.sample(frac=1, random_state=1))


@pytest.mark.parametrize(
    ("documents", "sentences", "unit"),
    [(20, 2, "document"), (3, 70, "block of 10 sentences"), (1, 30, "sentence")],
)
def test_the_unit_is_the_largest_of_which_there_are_enough(documents, sentences, unit):
    assert score(table(documents, sentences)).unit == unit


def test_a_second_annotation_does_not_narrow_the_interval():
    once = table(25, 4)
    twice = score(pd.concat([once, once.assign(document=once["document"] + "-alt")]))
    assert (twice.low, twice.high) == pytest.approx((score(once).low, score(once).high))


@pytest.mark.parametrize("rows", [0, 1])
def test_too_little_data_gives_the_widest_interval(rows):
    found = score(table(1, 1).head(rows))
    assert (found.low, found.high) == (0, 1)


def test_paired_test_tells_a_real_gain_from_none():
    weak, strong = table(30, 10, rate=0.3), table(30, 10, rate=0.4)
    gain = compare(strong, weak)
    assert gain.difference == pytest.approx(score(strong).f1 - score(weak).f1)
    assert 0 < gain.low < gain.difference < gain.high and gain.p < 0.01
    assert (compare(weak, weak).difference, compare(weak, weak).p) == (0, 1)
    with pytest.raises(ArglinkError, match="same roles"):
        compare(strong, weak.head(20))


def test_breakdown_keeps_rows_that_lack_the_key():
    outcomes = table(2, 2, rate=1).assign(kind=["x", "x", None, "y"], credit=[1, 0, 1, 0])
    found = breakdown(outcomes, "kind")
    assert (found["roles"].tolist(), found["f1"].tolist()) == ([2, 1, 1], [0.5, 0, 1])
    with pytest.raises(ArglinkError, match="lacks the columns colour"):
        breakdown(outcomes, "colour")


@pytest.mark.parametrize(
    ("mentions", "name"), [([9, 11], "1 back"), ([2, 11], "ahead"), ([5], "3-5 back"), ([4], "6+ back")]
)
def test_distance_is_that_of_the_nearest_mention(mentions, name):
    assert distance(10, mentions) == name


def test_command_prints_json_or_text(toy):
    app = typer.Typer()
    app.command()(command)
    arguments = [str(path) for path in toy]
    assert json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)["f1"] == pytest.approx(1 / 3)
    assert "66.7%" in CliRunner().invoke(app, [*arguments, "--setting", "link-only"]).stdout


def test_scoring_imports_no_model_library():
    code = "import sys, arglink.analysis.evaluation.scoring; print({'torch', 'spacy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
