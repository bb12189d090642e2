import threading

import pytest

from graphoid.core._runtime.progress import announce, listening
from graphoid.core._runtime.threads import thread_count, thread_map


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("GRAPHOID_THREADS", "3")


def test_items_run_side_by_side_and_come_back_in_order():
    together = threading.Barrier(3, timeout=60)

    def work(item):
        together.wait()
        return item, thread_count()

    assert thread_map(work, range(9)) == [(item, 1) for item in range(9)]
    assert thread_count() == 3


def test_the_first_error_is_raised_and_the_rest_is_left():
    begun = []

    def work(item):
        begun.append(item)
        if item >= 5:
            raise ValueError(item)

    with pytest.raises(ValueError, match=r"^5$"):
        thread_map(work, range(1000))
    assert len(begun) < 10


def test_no_task_reports_progress_of_its_own():
    heard = []
    with listening(lambda *news: heard.append(news)):
        thread_map(announce, ["one", "two", "three"])
        announce("all")
    assert len(heard) == 1
