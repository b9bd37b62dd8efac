import threading
from concurrent.futures import ThreadPoolExecutor

from tests.support.world import World

OUTSIDE = {"X-Forwarded-For": "203.0.113.9"}


def test_one_address_has_two_threads_at_most_and_others_are_served_meanwhile(real_redis, tmp_path, monkeypatch):
    public = World(real_redis, tmp_path, settings={"rate_limits": "1"})
    entered, may_go_on = threading.Semaphore(0), threading.Event()

    def search(*_, **__):
        entered.release()
        may_go_on.wait(60)
        return {"items": [], "next": None}

    monkeypatch.setattr(public.service.queries, "search_matches", search)
    with ThreadPoolExecutor(40) as pool:
        asked = [pool.submit(public.spectator.get, "/v1/matches", headers=OUTSIDE) for _ in range(40)]
        assert [entered.acquire(timeout=seconds) for seconds in (60, 60, 0.2)] == [True, True, False]
        assert public.spectator.get("/healthz", headers={"X-Forwarded-For": "203.0.113.10"}).status_code == 200
        may_go_on.set()
    assert {each.result().status_code for each in asked} == {200}
