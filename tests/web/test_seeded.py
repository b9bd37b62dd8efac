import pytest

from tests.web.seeded import Dealer

pytestmark = pytest.mark.slow


def test_a_test_gets_the_same_deals_on_every_server_and_their_logs_verify(visit, serve, tmp_path):
    def hands(run):
        dealer = Dealer(tmp_path / f"{run}.sqlite")
        dealer.begin("a test")
        with serve(tmp_path / run, command=dealer.command) as server:
            ada, dealt = visit("Ada", at=server), []
            for _ in range(2):
                ada.watch(ada.create("eons", ["open", "bot:standard"]))
                ada.press("Sit here")
                dealt.append(ada.my_turn()["view"]["seats"][0]["hand"])
            ada.http.post(f"/v1/matches/{ada.match_id}/resign").raise_for_status()
            assert ada.http.get(f"/v1/matches/{ada.match_id}/audit").json()["ok"]
            return dealt

    first = hands("first")
    assert first[0] != first[1]
    assert hands("again") == first
