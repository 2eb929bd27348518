"""`arglink compare` and `arglink combine`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..data.errors import ArglinkError
from .options import DataOption, DeviceOption, PluginOption, PrecisionOption, SeedOption

Folders = list[Path] | None
OutOption = Annotated[Path, typer.Option(help="The folder for the results.")]
FoldsOption = Annotated[int, typer.Option(min=2, help="Folds of documents in cross-validation.")]


def compare(
    out: OutOption,
    test: Annotated[
        Folders, typer.Option(help="A held-out corpus to score. Repeatable, as are the next six.")
    ] = None,
    raw: Annotated[
        Folders,
        typer.Option(help="A held-out corpus to score as raw text: each system finds the roles itself."),
    ] = None,
    train: Annotated[
        Folders, typer.Option(help="What models without weights learn from, for --test and --raw.")
    ] = None,
    crossval: Annotated[Folders, typer.Option(help="A corpus to score by cross-validation.")] = None,
    also_train: Annotated[
        Folders, typer.Option(help="A corpus to train on in every fold, and not score.")
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="The systems, tested against the first; by default, all.")
    ] = None,
    scores: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL=FILE", help="A stored score table, whose documents MODEL need not score."
        ),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Train on so many documents of openroles; by default, on all.")
    ] = None,
    folds: FoldsOption = 5,
    seed: SeedOption = 0,
    timing: Annotated[bool, typer.Option(help="Time each system on one document.")] = True,
    data: DataOption = None,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    plugin: PluginOption = None,
) -> None:
    """Score the models and the baselines on one table, with intervals, paired tests and times.

    Without --train, --crossval and --also-train, these are the standard ones from the folder of corpora.
    If it is stopped, the same command goes on from the last system that it finished.
    """
    from ..analysis.experiments.result_tables import comparison_text
    from ..analysis.output.export import export
    from ..data.files import write_text
    from ..experiments import compare_systems
    from ..models import SYSTEMS, with_plugins

    if not (train or crossval or also_train):
        train, crossval, also_train = _standard_corpora(data)
    elif train and not (test or raw):
        raise ArglinkError("--train serves --test and --raw; to add a corpus to each fold, use --also-train")
    elif also_train and not crossval:
        raise ArglinkError("--also-train serves --crossval; to train for --test, use --train")
    stored = _by_model(scores or ())
    _make_folder(out)
    results = compare_systems(
        test=test or (), raw=raw or (), train=train or (), crossval=crossval or (), also_train=also_train or (),
        models=with_plugins(model or SYSTEMS, plugin or (), device, precision), sample=sample, scores=stored,
        folds=folds, seed=seed, timing=timing, resume=out / "systems", device=device,
    )  # fmt: skip
    text = comparison_text(results.scores)
    export(results.scores, out / "scores.csv")
    export(results.decisions, out / "decisions.csv")
    write_text(out / "table.md", text)
    typer.echo(text, nl=False)


def combine(
    corpora: Annotated[list[Path], typer.Argument(help="Two domains. Folders with the same name are one.")],
    out: OutOption,
    test: Annotated[
        Folders, typer.Option(help="Score the domain of this name here, and not by cross-validation.")
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="The learners; by default, feizabadi-pado and default.")
    ] = None,
    folds: FoldsOption = 3,
    draws: Annotated[int, typer.Option(min=1, help="How often each random training set is drawn.")] = 3,
    seed: SeedOption = 0,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    plugin: PluginOption = None,
) -> None:
    """Does training on a second corpus help? Feizabadi and Padó's three experiments."""
    from ..analysis.experiments.combination import LEARNERS
    from ..analysis.experiments.result_tables import markdown, plot_curves
    from ..analysis.output.export import export
    from ..data.files import write_text
    from ..experiments import combine_corpora
    from ..models import with_plugins

    _make_folder(out)
    learners = with_plugins(model or LEARNERS, plugin or (), device, precision)
    found = combine_corpora(
        corpora, test=test or (), models=learners, folds=folds, draws=draws, seed=seed, device=device
    )
    overall, columns = found.conditions["group"] == "all", ["corpus", "protocol", "setting"]
    sections = {
        "Training sets": markdown(found.conditions[overall], ["system", "training"], columns),
        "By role and part of speech": markdown(
            found.conditions[~overall], ["system", "group", "training"], columns
        ),
        "A growing share of the other corpus": markdown(found.shares, ["system", "percent"], columns),
        "Constant size, changing mixture": markdown(found.mixtures, ["system", "percent"], columns),
    }
    text = "\n".join(f"## {title}\n\n{table}" for title, table in sections.items())
    for name, table in vars(found).items():
        export(table, out / f"{name}.csv")
    export(plot_curves(found.shares, "Share of the other corpus that is added, %"), out / "shares.svg")
    export(
        plot_curves(found.mixtures, "Share of the training set from the other corpus, %"),
        out / "mixtures.svg",
    )
    write_text(out / "tables.md", text)
    typer.echo(text, nl=False)


def _standard_corpora(data: Path | None) -> tuple[list[Path], list[Path], list[Path]]:
    """The training splits; all of msamr-open; the training splits of the other corpora."""
    from ..data.corpora.splits import open_corpus, people_corpora
    from ..data.files import data_folder
    from ..data.location import locate

    data = data_folder(data)
    train, msamr = [open_corpus(data, "train"), *people_corpora(data)], locate(data, "msamr-open") / "data"
    folded = [msamr / split / "msamr" for split in ("train", "validation", "test")]
    return train, folded, [corpus for corpus in train if corpus not in folded]


def _by_model(pairs: Sequence[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for pair in pairs:
        name, _, file = pair.partition("=")
        if not (name and file):
            raise ArglinkError(f"--scores takes MODEL=FILE, such as default=table.parquet, and not {pair!r}")
        files.setdefault(name, []).append(file)
    return files


def _make_folder(out: Path) -> None:
    """Before minutes of work, and not after."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArglinkError(f"cannot write {out}: {error.strerror}") from error
