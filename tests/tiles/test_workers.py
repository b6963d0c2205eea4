from concurrent.futures import Future

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from kernelproof.tiles.workers import start_workers


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_results_come_back_in_order_even_from_nested_calls():
    with start_workers(3) as workers:
        sums = workers.map(lambda n: sum(workers.map(abs, range(n))), range(20))
    assert sums == [n * (n - 1) // 2 for n in range(20)]


def test_the_callers_thread_limit_holds_and_is_put_back():
    with start_workers():
        assert set(blas_threads()) == {1}
    for limit in (1, 2):
        with threadpool_limits(limit):
            before = blas_threads()
            with start_workers() as workers:
                assert workers.count == min(before) <= limit
            assert blas_threads() == before


def test_an_interrupt_in_one_task_stops_the_others():
    def work(number):
        if number == 1:
            raise KeyboardInterrupt
        while True:
            workers.map(abs, [0])

    with start_workers(2) as workers, pytest.raises(KeyboardInterrupt):
        workers.map(work, [0, 1])


def test_a_task_stops_waiting_for_one_that_failed():
    never = Future()
    tasks = [lambda: workers.wait_for(never), lambda: 1 / 0]
    with start_workers(2) as workers, pytest.raises(ZeroDivisionError):
        workers.map(lambda task: task(), tasks)
