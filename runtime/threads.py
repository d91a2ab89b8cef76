"""Keeping BLAS to one thread, as it is in workers."""

from contextlib import AbstractContextManager

from threadpoolctl import threadpool_limits


def one_thread() -> AbstractContextManager[object]:
    """Return a context for work on many small matrices.

    BLAS's threads spin while they wait for each other. On a machine that has other work, they make
    such a run several times slower.
    """
    limits: AbstractContextManager[object] = threadpool_limits(1, user_api="blas")
    return limits
