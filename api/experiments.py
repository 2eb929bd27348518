"""The experiments that take models and baselines alike."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from .analysis.evaluation.validation import Validation, validate
from .analysis.experiments.combination import LEARNERS, Combination, run_combination
from .analysis.experiments.comparison import Results, run_comparison
from .ensemble.training.corpora import Corpora
from .models import SYSTEMS, System, load
from .submodels.protocol import Submodel


def crossval(
    corpora: Corpora,
    model: System = "default",
    *,
    also_train: Corpora = (),
    submodels: Sequence[Submodel] = (),
    folds: int = 5,
    seed: int = 0,
) -> Validation:
    """Refit a model's combiner, or a baseline, without each fold of documents in turn, and score that fold.

    Args:
        corpora: One or more corpus folders, or stored score tables.
        model: The model or baseline.
        also_train: Corpora that are in every training set, and are not scored.
        submodels: Your own submodels, to add to the model's.
        folds: How many folds the documents are dealt into.
        seed: Decides the folds and the bootstrap's resamples.

    Returns:
        `scores`, by setting ("full" and "link-only"), and each role's held-out decision in `decisions`.

    Example:
        print(arglink.crossval("examples/corpus/data/train/tales").scores["full"].f1)
    """
    return validate(corpora, load(model), also_train=also_train, submodels=submodels, folds=folds, seed=seed)


def compare_systems(
    *,
    test: Corpora = (),
    raw: Corpora = (),
    train: Corpora = (),
    crossval: Corpora = (),
    also_train: Corpora = (),
    sample: int | None = None,
    scores: Mapping[str, Corpora] | None = None,
    models: Sequence[System] = SYSTEMS,
    folds: int = 5,
    seed: int = 0,
    timing: bool = True,
    resume: str | Path | None = None,
    device: str = "cpu",
) -> Results:
    """Score models and baselines on the same roles, and test each against the first.

    Args:
        test: Held-out corpora. A system that has weights is scored on them as it is.
        raw: Held-out corpora to score as raw text, as `evaluate_raw` does.
        train: What the systems without weights are fitted to, for `test` and `raw`.
        crossval: Corpora to score by cross-validation, in which every system is refitted.
        also_train: Corpora that are in every training set of the cross-validation, and are not scored.
        sample: Train on so many documents of openroles, drawn at random. By default, on all.
        scores: By a model's name, stored score tables. It takes their documents from them, but for raw text.
        models: The systems. By default, all.
        folds: How many folds the documents are dealt into.
        seed: Decides the folds, the sample and the bootstrap's resamples.
        timing: Also time each system on one document.
        resume: A folder that keeps each finished system, which the same call then need not run again.
        device: Where the networks run.

    Returns:
        `scores`, with a row for each system, benchmark and setting, and every role's `decisions`.

    Example:
        tales = "examples/corpus/data/train/tales"
        print(arglink.compare_systems(crossval=tales, models=["default", "recency"], timing=False).scores)
    """
    return run_comparison(
        [load(model, device=device) for model in models],
        test=test, raw=raw, train=train, crossval=crossval, also_train=also_train, sample=sample,
        scores=scores or {}, folds=folds, seed=seed, timing=timing, resume=resume,
    )  # fmt: skip


def combine_corpora(
    corpora: Corpora,
    *,
    test: Corpora = (),
    models: Sequence[System] = LEARNERS,
    folds: int = 3,
    draws: int = 3,
    seed: int = 0,
    device: str = "cpu",
) -> Combination:
    """Measure whether training on a second corpus helps, by Feizabadi and Padó's three experiments.

    Args:
        corpora: Two domains, each of which is the target in turn. Folders with the same name are one domain.
        test: A domain is scored on the corpus here that has its name or, if none does, by cross-validation.
        models: The systems to fit.
        folds: How many folds a domain's documents are dealt into.
        draws: How often each random training set is drawn.
        seed: Decides the folds, the draws and the bootstrap's resamples.
        device: Where the networks run.

    Returns:
        A table for each experiment: `conditions`, `shares` and `mixtures`.

    Example:
        found = arglink.combine_corpora(["isrl/data/train/semeval", "msamr-open/data/train/msamr"])
        print(found.conditions)
    """
    loaded = [load(model, device=device) for model in models]
    return run_combination(corpora, loaded, test=test, folds=folds, draws=draws, seed=seed)
