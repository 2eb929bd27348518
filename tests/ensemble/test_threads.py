"""A fit keeps to one thread, and gives the caller's setting back."""

import pytest
from synthetic import make_table
from threadpoolctl import threadpool_info, threadpool_limits

from arglink.ensemble.combiner import spreads, thresholds
from arglink.ensemble.combiner.fitting import Fit
from arglink.ensemble.combiner.posterior import draw


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("module, name", [(spreads, "cholesky"), (thresholds, "minimize")])
def test_a_fit_and_its_draws_keep_to_one_thread(monkeypatch, module, name):
    seen, real = set(), getattr(module, name)

    def watched(*arguments, **options):
        seen.update(threads())
        return real(*arguments, **options)

    monkeypatch.setattr(module, name, watched)
    monkeypatch.setattr(spreads, "WARM_UP", 1)
    with threadpool_limits(2, "blas"):
        made = Fit(make_table(4))
        assert made.combiner.thresholds
        draw(made, made.objective.documents, 2, 0)
        assert (seen, threads()) == ({1}, {2})
