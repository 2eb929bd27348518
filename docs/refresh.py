"""Remake the measured tables and the images in docs/ from the shipped model.

python docs/refresh.py screenshot   needs Chromium on PATH
python docs/refresh.py comparison   needs the benchmarks and openroles in ARGLINK_DATA, and scores SemEval's test set
python docs/refresh.py readers      needs the same, but for the test set
python docs/refresh.py combination  needs the same, but for the test set
python docs/refresh.py speed        needs openroles in ARGLINK_DATA, two idle cores and six minutes
python docs/refresh.py int8         needs the same
python docs/refresh.py memory       needs openroles in ARGLINK_DATA, and links 100,000 words

`comparison` and `readers` take stored score tables, each as a further argument MODEL=FILE.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import arglink
from arglink.analysis.experiments.sets import Sets
from arglink.data.corpora.splits import open_corpus, people_corpora
from arglink.data.files import cache_folder, data_folder
from arglink.ensemble.table import submodel_columns
from arglink.ensemble.training.corpora import join_tables, labelled_documents

DOCS = Path(__file__).parent
IMAGES = DOCS / "images"
SEMEVAL = {split: data_folder() / "isrl" / "data" / split / "semeval" for split in ("train", "test")}
MSAMR = [data_folder() / "msamr-open" / "data" / split / "msamr" for split in ("train", "validation", "test")]
TIMED = [
    data_folder() / "openroles" / "data" / "dev" / "openroles" / f"{name}.xml"
    for name in ("GUM_fiction_beast", "GUM_news_homeopathic")
]
SAMPLE = 100
"""The documents of openroles that the comparison trains on."""
READERS = {"model3": "model3", "pointer_reader": "pointer-reader"}
"""The name of each one's column, and its own."""
Scores = dict[str, list[str]]


def comparison(scores: Scores) -> None:
    """Its folder is in the cache, so that a run that was stopped goes on."""
    sets = "--test", SEMEVAL["test"], "--raw", open_corpus(data_folder(), "dev"), "--sample", SAMPLE
    stored = [f"--scores={name}={file}" for name, files in scores.items() for file in files]
    fill(
        "baselines.md",
        comparison=run("compare", *sets, *stored, "--out", cache_folder() / "comparison").strip(),
    )


def readers(scores: Scores) -> None:
    """Whether the combiner gains from the scores of two baselines, on documents that these did not learn from."""
    table = with_readers({name: files for name, files in scores.items() if name == "default"})
    own = [name for name in submodel_columns(table) if name not in READERS]
    subsets = [own, *([*own, name] for name in READERS)]
    found = arglink.ablate(table, subsets=subsets, methods=["refitted"], folds=3)
    titles = {"people": "People's labels", "model": "Model-labelled"}
    parts = (f"{title}:\n\n{changes(found[found['labels'] == kind])}" for kind, title in titles.items())
    fill("baselines.md", readers="\n\n".join(parts))


def with_readers(scores: Scores) -> pd.DataFrame:
    """`default`'s score table, with the log of each reader's probability as a further column."""
    models = default, *networks = [arglink.load(name) for name in ("default", *READERS.values())]
    for network in networks:
        network.scorer = default.scorer
    train, dev = (open_corpus(data_folder(), split) for split in ("train", "dev"))
    sets, people = Sets(models, SAMPLE, 0, scores, whole=True), people_corpora(data_folder())
    sets.want(train, "training", networks)
    sets.want(dev, "raw", models)
    sets.want(people, "scored", models)
    tables = {m: join_tables([sets.table(dev, "raw", m), sets.table(people, "scored", m)]) for m in models}
    sets.forget(default)
    table, rows = (
        tables[default],
        ["corpus", "document", "gap", "candidate", "filler_sentence", "filler_start"],
    )
    for name, network in zip(READERS, networks):
        probabilities = network.learner()(sets.table(train, "training", network)).assess(tables[network])[1]
        column = tables[network][rows].assign(**{name: np.log(probabilities + 1e-6)})
        table = table.merge(column, on=rows, validate="one_to_one")
    if len(table) < len(tables[default]):
        sys.exit("the stored scores have other candidates than the installed model")
    table.attrs = {"model": "+".join([default.signature, *READERS])}
    return table


def combination() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sections = run("combine", SEMEVAL["train"], *MSAMR, "--out", folder).split("## ")
        for name in ("shares.svg", "mixtures.svg"):
            shutil.copy(Path(folder) / name, IMAGES / name)
    tables = [section.partition("\n")[2].strip() for section in sections[1:]]
    fill("corpus-combination.md", conditions=tables[0])
    print(*tables[1:], sep="\n\n")


def speed() -> None:
    fill("speed.md", speed=timed("float32"))


def int8() -> None:
    fill("speed.md", int8=timed("int8"))


def timed(precision: str) -> str:
    import torch

    torch.set_num_threads(1)
    table = arglink.benchmark(TIMED, words=400, novel=4000, precision=precision)
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor()
    return (
        f"One run on one thread of {processor}, at `{table.attrs['precision']}`, over {table.attrs['words']:,} "
        f"words: {' and '.join(file.stem for file in TIMED)} of openroles' dev split.\n\n{timings(table)}"
    )


def memory() -> None:
    from arglink.analysis.experiments.benchmark import peak_memory, with_targets
    from arglink.analysis.experiments.commands import Commands

    documents = [document for document, _ in labelled_documents(TIMED)]
    row = peak_memory(Commands("cpu", "auto", processor_time=True), documents, 100_000)
    fill("speed.md", memory=timings(with_targets([row])))


def timings(table: pd.DataFrame) -> str:
    ratios = ["" if pd.isna(row.ratio) else f"{row.ratio:.3g} {row.unit}" for row in table.itertuples()]
    return markdown(
        table.drop(columns="unit").assign(seconds=table["seconds"].map("{:.2f}".format), ratio=ratios)
    )


def run(*arguments: object) -> str:
    command = [Path(sys.executable).with_name("arglink"), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def screenshot() -> None:
    browser = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("Chromium is not on PATH")
    model, text = arglink.load(), (DOCS.parent / "examples" / "story.txt").read_text(encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "story.html"
        arglink.explain(model.read(text, id="story"), model).html(page)
        flags += [f"--user-data-dir={folder}", "--window-size=1400,1140", "--hide-scrollbars"]
        command = [browser, *flags, f"--screenshot={IMAGES.resolve() / 'report.png'}", page.as_uri()]
        subprocess.run(command, check=True, capture_output=True)


def bounded(rows: pd.DataFrame, value: str, scale: int = 1, digits: int = 2, prefix: str = "") -> list[str]:
    numbers = (scale * rows[[value, f"{prefix}low", f"{prefix}high"]].to_numpy(float)).round(digits) + 0.0
    return [f"{a:.{digits}f} ({b:.{digits}f}, {c:.{digits}f})".replace("-", "−") for a, b, c in numbers]


def changes(rows: pd.DataFrame) -> str:
    """The full model's measures, and each variant's differences from them."""
    rows = rows.assign(
        cell="", column=(rows["setting"] + " F1, %").where(rows["measure"] == "f1", "log loss")
    )
    for (measure, full), part in rows.groupby(["measure", rows["variant"] == "full"]):
        value, prefix = ("value", "") if full else ("difference", "difference_")
        texts = bounded(part, value, *((100, 1) if measure == "f1" else (1, 4)), prefix)
        rows.loc[part.index, "cell"] = [
            f"**{text}**" if q <= 0.05 else text for text, q in zip(texts, part["q"])
        ]
    return f"{markdown(grid(rows, ['variant', 'method'], 'column'))}\n\n`{rows['signature'].iloc[0]}`"


def grid(rows: pd.DataFrame, down: list[str], across: str) -> pd.DataFrame:
    order = pd.MultiIndex.from_frame(rows[down].drop_duplicates())
    wide = rows.pivot(index=down, columns=across, values="cell")
    return wide.reindex(index=order, columns=rows[across].unique()).reset_index()


def markdown(table: pd.DataFrame) -> str:
    rows = [[str(name).replace("_", " ") for name in table], ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def fill(page: str, **blocks: str) -> None:
    """Replace what stands between `<!-- NAME -->` and `<!-- end -->`."""
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, block in blocks.items():
        before, after = re.split(rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", text, maxsplit=1)
        text = f"{before}{block}\n\n{after}"
    (DOCS / page).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    names, stored = [name for name in sys.argv[1:] if "=" not in name], Scores()
    for name, _, file in (pair.partition("=") for pair in sys.argv[1:] if "=" in pair):
        stored.setdefault(name, []).append(file)
    jobs = {job.__name__: job for job in (screenshot, combination, speed, int8, memory)}
    jobs |= {job.__name__: partial(job, stored) for job in (comparison, readers)}
    if not names or set(names) - set(jobs):
        sys.exit(__doc__)
    IMAGES.mkdir(exist_ok=True)
    with arglink.show_progress():
        for name in names:
            jobs[name]()
