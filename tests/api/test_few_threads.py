import threading

import pytest

from herdline.gateway.few_threads import FewThreads


def test_stuck_calls_hold_up_no_other():
    release = threading.Event()
    with FewThreads() as threads:
        for _ in range(2):
            release.clear()
            stuck = [threads.submit(release.wait, 120) for _ in range(5)]
            try:
                assert threads.submit(pow, 2, 5).result(60) == 32
                assert not any(call.done() for call in stuck)
            finally:
                release.set()
            assert [call.result(60) for call in stuck] == [True] * 5


def test_every_call_gets_its_own_answer_or_error():
    with FewThreads() as threads:
        failing, *calls = (threads.submit(divmod, 1000, number) for number in range(2000))
        assert [call.result(60) for call in calls] == [divmod(1000, number) for number in range(1, 2000)]
        with pytest.raises(ZeroDivisionError):
            failing.result(60)
