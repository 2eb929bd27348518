"""Weights as a paper needs them: a compact grid, its caption, and a paragraph of methods."""

from importlib.metadata import version
from math import inf

import pandas as pd

from ...data.corpora.names import MODEL_LABELLED
from ...ensemble.combiner.combiner import Combiner
from ..output.export import latex_cell, one_line
from .selection import labellers
from .study import Study


def grid(table: pd.DataFrame, note: str) -> str:
    """A row for each construction, and a column for each submodel, whose name is set on as many lines as words."""
    names = list(table["submodel"].unique())
    heads = [r"\shortstack{" + r"\\".join(map(latex_cell, name.split("_"))) + "}" for name in names]
    rows = []
    for construction, cells in table.groupby("construction", sort=False):
        label = latex_cell(construction) + r"$^\dagger$" * bool(cells["thin"].iloc[0])
        numbers = map(_weight, cells["weight"], (cells["high"] - cells["low"]) / 2)
        rows.append(" & ".join([label, str(cells["recoverable"].iloc[0]), *numbers]) + r" \\")
    lines = [
        "% Subscripts are half the width of the interval, and a dagger marks a thin construction.",
        f"% {one_line(note)}",
        r"{\scriptsize\setlength{\tabcolsep}{3pt}",
        f"\\begin{{tabular}}{{lr{'r' * len(names)}}}",
        *(r"\hline", " & ".join(["construction", "links", *heads]) + r" \\", r"\hline"),
        *rows,
        *(r"\hline", r"\end{tabular}}"),
    ]
    return "\n".join(lines) + "\n"


def caption(combiner: Combiner, study: Study | None) -> str:
    """Whose weights these are, and how their intervals were made."""
    whose = f"The weights are those for {_described(combiner.new_text)}. " * bool(combiner.new_text)
    if study is None:
        return f"{whose}Intervals are missing."
    source = "refits, resampled" if study.bootstrap else "posterior draws, clustered"
    units = f"by {study.unit} ({study.units} in all), seed {study.seed}"
    return f"{whose}95% intervals from {len(study.draws.shared)} {source} {units}."


def methods(combiner: Combiner, study: Study, signature: str) -> str:
    counts, documents = study.tables["counts"], study.tables["documents"]["corpus"].value_counts()
    sizes = counts.groupby([labellers(counts["corpus"]), "corpus"])[["n", "recoverable"]].sum().droplevel(0)
    data = "; ".join(
        f"{_described(str(corpus))}, {roles:,} roles in {documents[corpus]:,} documents, {links:,} of them recoverable"
        for corpus, roles, links in sizes.itertuples()
    )
    submodels = ", ".join(name.replace("_", " ") for name in combiner.submodels)
    return (
        f"We estimated weights with arglink {version('arglink')} (signature {signature}) from these corpora: {data}. "
        "Each unstated role chooses among its candidate entities and no link, by a multinomial logit. A candidate's "
        f"score is a bias plus a weighted sum of {len(combiner.submodels)} submodels' scores ({submodels}), each "
        "passed through an increasing curve and standardised. A weight is the sum of a shared term, one for the "
        f"corpus and one for the construction, of which there are {len(combiner.counts)}. "
        f"{_pooling(combiner, study)} {caption(combiner, study)} Contrasts between constructions are adjusted for "
        "false discoveries by the method of Benjamini and Hochberg."
    )


def _pooling(combiner: Combiner, study: Study) -> str:
    if study.bootstrap:
        return "The construction terms have a normal prior with a fixed standard deviation."
    if combiner.prior is None:
        prior = (
            "The construction term is the sum of terms for the syntactic context, the role class and their "
            "interaction, with normal priors whose standard deviations are learned from the data and integrated over."
        )
    elif combiner.prior == inf:
        prior = "Constructions are not pooled."
    else:
        prior = f"The construction terms have a normal prior with standard deviation {combiner.prior:g}."
    start = " The priors are centred on the weights of an earlier fit, whose curves are kept." * bool(
        combiner.start
    )
    return f"{prior}{start} The likelihood is taken as normal about its fit (Laplace's approximation)."


def _described(corpus: str) -> str:
    return f"{corpus or 'an unnamed corpus'}{' (model-labelled)' * (corpus in MODEL_LABELLED)}"


def _weight(weight: float, half: float) -> str:
    return f"${round(weight, 2) + 0.0:.2f}" + ("$" if pd.isna(half) else rf"_{{\pm{half:.2f}}}$")
