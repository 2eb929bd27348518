"""The public functions that give weights: a model's own, or those of new fits."""

import logging
from collections.abc import Sequence
from math import inf

import pandas as pd

from ...data.errors import ArglinkError
from ...data.progress import track
from ...ensemble.combiner.fitting import Fit
from ...submodels.protocol import Submodel
from ..sources import ModelName, Source, as_model, labelled_table
from .ablation import PRIORS, prior_name
from .constructions import Overrides, override
from .selection import select
from .study import RESAMPLES, make_study, read_study
from .tables import HOW, Weights, fitted_signature

log = logging.getLogger("arglink")


def weights(
    corpus: Source | None = None,
    model: ModelName = "default",
    *,
    submodels: Sequence[Submodel] = (),
    constructions: Overrides = None,
    resamples: int = RESAMPLES,
    controls: bool = True,
    seed: int = 0,
    prior: float | None = None,
    pooling: bool = True,
    labels: str | None = None,
    genre: str | None = None,
) -> Weights:
    """Give the weight of each submodel in each construction, with intervals.

    Args:
        corpus: Corpus folders, stored score tables, or a score table, to fit to. With none, the model's own weights.
        model: The model whose submodels score the corpus.
        submodels: Your own, in addition.
        constructions: Your own: a function from a role to a name, or rows like those of `arglink.constructions`.
        resamples: How many draws from the posterior the intervals are made of.
        controls: Whether to cross-validate the controls, which takes fifteen more fits.
        seed: Of the draws, and of the controls' folds.
        prior: The standard deviation of a weight across constructions. By default the data decides it.
        pooling: If false, each construction's weights come from its own roles alone.
        labels: "people" or "model", to fit only to corpora that were labelled so.
        genre: To fit only to the documents of this genre.

    Returns:
        An object whose attributes are DataFrames, such as `table`, `decisions` and `contrasts()`.

    Example:
        table = arglink.weights("examples/corpus/data/train/tales", prior=0.2, controls=False).table
    """
    if not pooling and prior is not None:
        raise ArglinkError("a prior says how far to pool, so it does not go with no pooling")
    if corpus is None:
        if submodels or constructions is not None:
            raise ArglinkError("your submodels or constructions need a corpus to fit their weights to")
        if not pooling or (prior, labels, genre) != (None, None, None):
            raise ArglinkError("a prior, no pooling, a kind of labels or a genre needs a corpus to fit to")
        base = as_model(model)
        if (study := read_study(base)) is None:
            log.warning("the intervals of %s are missing; %s", base.weights_signature, HOW)
        return Weights(base.combiner, study, base.weights_signature)
    table = select(override(labelled_table(corpus, model, submodels), constructions), labels, genre)
    fit = Fit(table, prior=prior if pooling else inf)
    study = make_study(fit, table, resamples=resamples, seed=seed, controls=controls)
    return Weights(fit.combiner, study, fitted_signature(fit.combiner))


def sweep_prior(
    corpus: Source,
    model: ModelName = "default",
    *,
    priors: Sequence[float | None] = (*PRIORS, None),
    submodels: Sequence[Submodel] = (),
    constructions: Overrides = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    labels: str | None = None,
    genre: str | None = None,
) -> pd.DataFrame:
    """Show how far the weights depend on the prior. `ablate(presets=["priors"])` shows which predicts best.

    Args:
        corpus: Corpus folders, stored score tables, or a score table.
        model: The model whose submodels score the corpus.
        priors: Standard deviations of a weight across constructions. `math.inf` is no pooling, and None lets
            the data decide.
        submodels: Your own, in addition.
        constructions: Your own, as for `weights`.
        resamples: How many draws from the posterior the intervals are made of.
        seed: Of the draws.
        labels: "people" or "model", to fit only to corpora that were labelled so.
        genre: To fit only to the documents of this genre.

    Returns:
        The rows of `Weights.table` under each `prior`.

    Example:
        table = arglink.sweep_prior("examples/corpus/data/train/tales", priors=[0.1, 0.5, None])
    """
    if not len(priors):
        raise ArglinkError("a sweep needs at least one prior")
    table = select(override(labelled_table(corpus, model, submodels), constructions), labels, genre)
    tables = [
        estimate(table, prior, resamples, seed).table.assign(prior=prior_name(prior))
        for prior in track(dict.fromkeys(priors), "priors")
    ]
    return pd.concat(tables, ignore_index=True)


def estimate(
    table: pd.DataFrame, prior: float | None = None, resamples: int = RESAMPLES, seed: int = 0
) -> Weights:
    """Weights and contrasts from one fit, without the views that take more."""
    fit = Fit(table, prior=prior)
    study = make_study(fit, table, resamples=resamples, seed=seed, controls=False, views=False)
    return Weights(fit.combiner, study, fitted_signature(fit.combiner))
