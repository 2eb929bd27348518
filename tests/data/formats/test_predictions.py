import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from isrl_files import implicit, write_labels

from arglink.data.document import Role, Span
from arglink.data.errors import ArglinkError
from arglink.data.formats.predictions import read_predictions, write_predictions

ARRIVE = Role(Span(1, 1, 2), "arrive.01", "arg4")
numbers = st.integers(0, 500)
spans = st.builds(lambda s, start, size: Span(s, start, start + size + 1), numbers, numbers, numbers)
roles = st.builds(
    Role,
    spans,
    st.text(min_size=1).map(str.strip).filter(bool),
    st.sampled_from(["arg0", "arg1", "argm-loc"]),
)


def test_json_has_ogormans_fields_and_inclusive_ends(tmp_path):
    write_predictions(tmp_path / "a.predicted.json", {ARRIVE: Span(0, 3, 5)})
    assert json.loads((tmp_path / "a.predicted.json").read_text()) == [
        {
            "role": "arg4|arrive.01",
            "predicate-sentence": "1",
            "predicate-start-inclusive": "1",
            "predicate-end-inclusive": "1",
            "predinfo": {"is-recoverable": "True", "type": "cross-sentence-anaphora"},
            "candidates": [{"sentence": "0", "start-inclusive": "3", "end-inclusive": "4"}],
        }
    ]


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.dictionaries(roles, spans, max_size=5))
def test_links_survive_a_round_trip(tmp_path_factory, links):
    path = tmp_path_factory.getbasetemp() / "trip.predicted.json"
    write_predictions(path, links)
    assert read_predictions(path) == links


def test_only_the_first_prediction_of_a_role_counts(tmp_path, caplog):
    path = write_labels(
        tmp_path,
        "a",
        implicit("arg4|arrive.01", 1, 1, (0, 3, 3), (0, 0, 0)),
        implicit("arg4|arrive.01", 1, 1, (0, 1, 1)),
        implicit("arg3|arrive.01", 1, 1),
    )
    assert read_predictions(path) == {ARRIVE: Span(0, 3, 4)}
    assert "1 predictions repeat a role" in caplog.text


def test_lines_take_their_rolesets_from_the_listed_roles(tmp_path):
    path = tmp_path / "a.TXT"
    path.write_bytes(
        b"a:1:1:0 arrival A4 a:0:4:0 a:0:3:0 \r\n\r\na:2:0:0 sale A0 a:0:0:0\r\na:1:1:0 arrival A3"
    )
    assert read_predictions(path, [ARRIVE]) == {
        ARRIVE: Span(0, 3, 5),
        Role(Span(2, 0, 1), "sale", "arg0"): Span(0, 0, 1),
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "[{", "broken JSON"),
        ("a.json", "{}", "expected a list"),
        ("a.json", "[3]", "entry 1: expected an object"),
        ("a.json", '[{"candidates": []}]', "entry 1 needs a whole number, not predicate-sentence"),
        ("a.txt", "\nhello", "line 2: is not like"),
        ("a.txt", "a:1:1:0 sale A0 a:0:0:2", "line 1: 'a:0:0:2' is not a token"),
        ("a.txt", "a:1:1:0 sale A0 a:0:0:0 a:1:0:0", "more than one sentence"),
        ("a.txt", "a:1:1:0 sale A0 a:0:0:0\nb:1:1:0 sale A0 b:0:0:0", "line 2: names a second document"),
        ("a.csv", "", "must end in"),
    ],
)
def test_bad_predictions_are_refused_with_their_place(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(ArglinkError, match=f"{name}: .*{cause}"):
        read_predictions(tmp_path / name)
