"""Keeping a fit's linear algebra on one thread.

NumPy and SciPy each bring a pool of threads, which spin while they wait. A fit goes to and fro between the two
with small matrices, so the pools hinder each other, and most of all when another program wants a core.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_pools = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    with _pools().limit(limits=1, user_api="blas"):
        yield
