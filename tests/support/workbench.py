"""A model and documents that go with the synthetic score tables, and need no pretrained part."""

from synthetic import make_table

from arglink.analysis.explain.explanations import Explanations
from arglink.analysis.explain.report.page import render
from arglink.data.document import Document, Span
from arglink.data.formats.isrl import Answer
from arglink.ensemble.combiner.fitting import fit
from arglink.ensemble.loading import load_model
from arglink.ensemble.model import Model
from arglink.ensemble.parts import ANNOTATION, Parts
from arglink.ensemble.table import role_starts, roles_of
from arglink.submodels.catalogue import PRETRAINED

AWKWARD = ("</script><script>document.title='run'</script>", "=1+1", "50% & $x_1$", "<!--<b>😀", "{{ 7*7 }}")


def saved_model(folder, table):
    """Its parts are files of the right names, which is all that reading a model's weights looks at."""
    parts = Parts(folder / "blank")
    parts.folder.mkdir(parents=True)
    for name in (*ANNOTATION, *PRETRAINED):
        parts.file(name).write_text(name)
    Model("made", fit(table), parts).save(folder / "model")
    return load_model(folder / "model")


def with_candidateless_role(table):
    """The table's second role loses its candidates."""
    first, last = role_starts(table)[1:3]
    table = table.drop(table.index[first + 1 : last])
    table.loc[table.index[first], ["candidate", "credit"]] = -1, 0.0
    return table.reset_index(drop=True)


def explained_corpus(documents=4, roles=30, combiner=None, **options):
    """Each role has a sentence of its own: the predicate, and then its candidates, which are `AWKWARD`."""
    table = make_table(documents, roles, len(AWKWARD), **options)
    sentences = [["loan" if number % 3 else "sale", *AWKWARD] for number in range(roles)]
    text = Document.from_sentences("", sentences)
    for name, tokens in {"predicate": 0 * table["start"], "filler": table["filler_start"]}.items():
        places = table["sentence"] * len(sentences[0]) + tokens
        table[name] = [text.words[place] for place in places]
        table[[f"{name}_from", f"{name}_to"]] = [text.offsets[place] for place in places]
    table["roleset"] = table["predicate"].map({"sale": "sell.01", "loan": "lend.01"})
    answers = {}
    for key, rows in table.groupby(["corpus", "document"]):
        gold = rows[rows["credit"] > 0]
        spans = gold[["filler_sentence", "filler_start", "filler_end"]].to_numpy().tolist()
        answers[key] = dict.fromkeys(roles_of(rows), Answer(False))
        answers[key] |= {role: Answer(True, (Span(*span),)) for role, span in zip(roles_of(gold), spans)}
    return Explanations(
        combiner or fit(table), table, "made:0", None, dict.fromkeys(answers, text), answers, render=render
    )
