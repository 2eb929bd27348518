"""Remake the measured tables of docs/openroles.md.

    arglink data fetch openroles isrl msamr-open
    python docs/refresh_openroles.py

Constructions need a parse of every document, which is cached. No model links anything here.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from refresh import bounded, fill, markdown

import arglink
from arglink.analysis.evaluation.agreement import Labelling, group_of_rows, measure_agreement, pair_labels
from arglink.analysis.evaluation.bootstrap import assign_units, draw, interval
from arglink.analysis.evaluation.outcomes import DISTANCES, distance
from arglink.analysis.evaluation.uncertainty import mean_interval
from arglink.data.corpora import openroles
from arglink.data.document import Document, Role, Span
from arglink.data.files import data_folder
from arglink.data.formats.isrl import dice, label_files, read_answers, read_corpus
from arglink.data.labelling.chains import Chains, with_chains
from arglink.data.labelling.labels import CODES
from arglink.data.progress import track
from arglink.labelling import constructions_of

DATA = data_folder()
PEOPLE = {
    "semeval": DATA / "isrl" / "data" / "train" / "semeval",
    "msamr": DATA / "msamr-open" / "data" / "train" / "msamr",
}
FEWEST_LINKS = 15
"""In the two labellings together. A construction with fewer goes into `other`."""


def main() -> None:
    model, entries = arglink.load(), openroles.read_index()
    texts = {document.id: document for document in openroles.read_texts(DATA, entries)}

    def joined(runs: Iterable[str]) -> Labelling:
        return {name: with_chains(labels, texts[name]) for name, labels in openroles.read_runs(runs).items()}

    def constructions(documents: Iterable[Document]) -> dict[str, dict[Role, str]]:
        return {d.id: constructions_of(model, d) for d in track(documents, "parsing")}

    corpus = joined({entry.run for entry in entries})
    built = (
        d for split in openroles.SPLITS for d in read_corpus(DATA / "openroles/data" / split / "openroles")
    )
    roles = role_table(entries, texts, corpus)
    roles["construction"] = group_of_rows(roles, constructions(built))
    links = roles[roles["recoverable"]].reset_index(drop=True)
    again, pilot = (pair_labels(corpus, joined(names)) for names in (run_names("again"), ["pilot"]))
    repeated = {
        "Second labelling against the corpus": again,
        "Pilot against the corpus": pilot,
        "Pilot's second labelling against the pilot": pair_labels(joined(["pilot"]), joined(["pilot-again"])),
    }
    blind, causes, by_construction = {}, {}, {}
    for name, folder in PEOPLE.items():
        gold = {file.stem: read_answers(file) for file in label_files(folder)}
        for run in run_names(name):
            ours = {document: with_chains(labels) for document, labels in openroles.read_runs([run]).items()}
            pairs = blind[f"`{run}`"] = pair_labels(gold, ours)
            groups = constructions(d for d in read_corpus(folder) if d.id in ours)
            by_construction[run] = construction_table(pairs.assign(construction=group_of_rows(pairs, groups)))
            causes[f"`{run}`"] = disagreements(pairs, gold, ours)
    fill(
        "openroles.md",
        splits=counts(roles, "split", total=True),
        sources=counts(roles, "source"),
        seen=counts(roles, "trained on it"),
        genres=counts(roles, "genre"),
        constructions=counts(roles, "construction"),
        nombank=nombank(roles[roles["noun"]]),
        labels=shares(roles, "label"),
        chains=shares(links, "chain"),
        distances=f"{shares(links, 'chosen mention')}\n\n{shares(links, 'nearest mention')}",
        runs=runs(roles, pd.concat([again, pilot])),
        repeated=agreements(repeated),
        blind=agreements(blind),
        causes=markdown(pd.DataFrame(causes).reset_index(names="roles")),
        blind_constructions="\n\n".join(f"`{run}`:\n\n{table}" for run, table in by_construction.items()),
    )


def run_names(prefix: str) -> list[str]:
    return sorted(path.stem for path in Path(openroles.FOLDER).glob(f"{prefix}*.tsv"))


def role_table(entries: list[openroles.Entry], texts: dict[str, Document], corpus: Labelling) -> pd.DataFrame:
    rows = []
    for entry in entries:
        gold = Chains(texts[entry.id])
        nouns = {texts[entry.id].span(token, token + 1) for token in entry.nouns}
        for (predicate, roleset, role), answer in corpus[entry.id].items():
            mentions, here = answer.mentions, predicate.sentence
            predicted = "arglink's" if mentions[1:] else "the chosen mention alone"
            chain = "gold" if mentions and gold.of(mentions[0]) else predicted
            rows.append(
                {
                    "corpus": "", "document": entry.id, **predicate._asdict(), "roleset": roleset, "role": role,
                    "split": entry.split, "source": entry.source, "genre": entry.genre, "run": entry.run,
                    "trained on it": " and ".join(entry.seen_by) or "neither",
                    "noun": predicate in nouns, "recoverable": answer.recoverable, "label": answer.label,
                    "chain": chain,
                    "chosen mention": distance(here, (mention.sentence for mention in mentions[:1])),
                    "nearest mention": distance(here, (mention.sentence for mention in mentions)),
                }
            )  # fmt: skip
    table = pd.DataFrame(rows)
    orders = {
        "split": openroles.SPLITS,
        "label": list(CODES),
        "chosen mention": DISTANCES,
        "nearest mention": DISTANCES,
    }
    return table.assign(**{name: pd.Categorical(table[name], order) for name, order in orders.items()})


def percentages(table: pd.DataFrame) -> Callable[[pd.Series], str]:
    """A function from some rows' values to their mean, with its interval over resampled documents."""
    units, _ = assign_units(table)
    draws = draw(units, 0)

    def cell(values: pd.Series) -> str:
        mean, low, high = (100 * x for x in mean_interval(values.to_numpy(float), units[values.index], draws))
        return f"{mean:.1f}" + ("" if np.isnan(low) else f" ({low:.1f}, {high:.1f})")

    return cell


def counts(roles: pd.DataFrame, by: str, *, total: bool = False) -> str:
    cell = percentages(roles)
    rows = [
        (
            name,
            part["document"].nunique(),
            f"{len(part):,}",
            f"{part['recoverable'].sum():,}",
            cell(part["recoverable"]),
        )
        for name, part in [*roles.groupby(by, observed=True), *[("all", roles)] * total]
    ]
    return markdown(pd.DataFrame(rows, columns=[by, "documents", "roles", "links", "links per 100 roles"]))


def shares(table: pd.DataFrame, by: str) -> str:
    cell = percentages(table)
    rows = [
        (name, f"{len(part):,}", cell(table[by] == name)) for name, part in table.groupby(by, observed=True)
    ]
    return markdown(pd.DataFrame(rows, columns=[by, "count", "%"]))


def nombank(roles: pd.DataFrame) -> str:
    def uses(part: pd.DataFrame) -> int:
        return len(part.drop_duplicates(["document", "sentence", "start"]))

    rows = [
        (
            name,
            part["document"].nunique(),
            uses(part),
            uses(part[part["label"] != "X"]),
            len(part),
            part["recoverable"].sum(),
        )
        for name, part in [*roles.groupby("split", observed=True), ("all", roles)]
    ]
    return markdown(pd.DataFrame(rows, columns=["split", "documents", "uses", "not `X`", "roles", "links"]))


def runs(roles: pd.DataFrame, repeated: pd.DataFrame) -> str:
    """A run's links, beside what the other runs' rate in each of its genres would give, and beside other labellings."""
    cell, rows = percentages(roles), []
    for run, part in roles.groupby("run"):
        others = roles[roles["run"] != run]
        rates = others.groupby("genre")["recoverable"].mean()
        expected = part["genre"].map(rates).fillna(others["recoverable"].mean())
        units = pd.factorize(part["document"])[0]
        found, due = (
            draw(units, 0) @ np.bincount(units, v.to_numpy(float)) for v in (part["recoverable"], expected)
        )
        low, high = interval(found / due, units, (np.nan, np.nan))
        ratio = f"{part['recoverable'].sum() / expected.sum():.2f} ({low:.2f}, {high:.2f})"
        shared = repeated[repeated["document"].isin(part["document"])]
        again = f"{shared['recoverable'].sum()} / {shared['linked'].sum()}"
        rows.append((f"`{run}`", units.max() + 1, f"{len(part):,}", cell(part["recoverable"]), ratio, again))
    columns = ["run", "documents", "roles", "links per 100 roles", "found / expected", "its links / others'"]
    return markdown(pd.DataFrame(rows, columns=columns))


def agreements(comparisons: dict[str, pd.DataFrame]) -> str:
    columns = {}
    for name, pairs in comparisons.items():
        found = measure_agreement(pairs)
        sizes = {"documents": pairs["document"].nunique(), "roles": f"{len(pairs):,}"}
        sizes |= {
            "links in the reference": f"{pairs['recoverable'].sum():,}",
            "links in the other": f"{pairs['linked'].sum():,}",
        }
        columns[name] = sizes | dict(zip(found["measure"] + ", %", bounded(found, "value", 100, 1)))
    return markdown(pd.DataFrame(columns).fillna("").reset_index(names="measure"))


def construction_table(pairs: pd.DataFrame) -> str:
    sizes = (
        (pairs["recoverable"].astype(int) + pairs["linked"]).groupby(pairs["construction"]).transform("sum")
    )
    pairs = pairs.assign(construction=pairs["construction"].where(sizes >= FEWEST_LINKS, "other"))
    found = measure_agreement(pairs, "construction").rename(
        columns={"first_links": "people's links", "second_links": "model's links"}
    )
    measures = {name: found[found["measure"] == name] for name in ("f1", "f1 of L", "recall")}
    table = measures["f1"][["construction", "roles", "people's links", "model's links"]]
    cells = {f"{name}, %": bounded(rows, "value", 100, 0) for name, rows in measures.items()}
    return markdown(table.assign(**cells).replace("nan (nan, nan)", ""))


def disagreements(pairs: pd.DataFrame, gold: Labelling, ours: Labelling) -> dict[str, int]:
    """Where the labeller and people part."""

    def under_another_number(row: pd.Series) -> bool:
        role = Role(Span(row["sentence"], row["start"], row["end"]), row["roleset"], row["role"])
        return any(
            other.predicate == role.predicate and dice(mention, gold[row["document"]][role].mentions) >= 0.5
            for other, answer in ours[row["document"]].items()
            for mention in answer.mentions
        )

    extra, missed = (
        pairs[pairs["linked"] & ~pairs["recoverable"]],
        pairs[pairs["recoverable"] & ~pairs["linked"]],
    )
    both = pairs[pairs["linked"] & pairs["recoverable"]]
    return {
        "Both link, with a Dice overlap of 0.5 or more": (both["credit"] >= 0.5).sum(),
        "Both link, to different words": (both["credit"] < 0.5).sum(),
        "Only the model links": len(extra),
        "… as `M`": (extra["second_label"] == "M").sum(),
        "… the hearer of *say*": ((extra["roleset"] == "say.01") & (extra["role"] == "arg2")).sum(),
        "Only people link": len(missed),
        "… where the model says `S`": (missed["second_label"] == "S").sum(),
        "… where the model gives their filler another role of the predicate": sum(
            under_another_number(row) for _, row in missed.iterrows()
        ),
    }


if __name__ == "__main__":
    with arglink.show_progress():
        main()
