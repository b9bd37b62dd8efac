from ipaddress import ip_network

import pytest

from eonlog.service.limits import Rate, RateLimited, is_local, rates
from eonlog.service.limits.addresses import Addresses
from eonlog.service.limits.rates import Buckets, RequestRates


def allowed(take, tries):
    count = 0
    for _ in range(tries):
        try:
            take()
            count += 1
        except RateLimited:
            pass
    return count


def test_a_bucket_gives_its_burst_and_then_its_rate():
    buckets = Buckets("test", Rate(10, 2), "Too many.")
    assert allowed(lambda: buckets.take("a", 1e6), 50) == 10
    assert allowed(lambda: buckets.take("a", 1e6 + 3), 50) == 6
    assert allowed(lambda: buckets.take("a", 2e6), 50) == 10
    assert allowed(lambda: buckets.take("b", 2e6), 50) == 10


def test_waiting_as_long_as_the_refusal_says_is_enough():
    buckets = Buckets("test", Rate(1, 0.25), "Too many.")
    buckets.take("a", 0)
    with pytest.raises(RateLimited) as refusal:
        buckets.take("a", 0.5)
    assert refusal.value.retry_after == 4
    buckets.take("a", 4.5)


def test_the_table_is_bounded_and_keeps_a_busy_caller(monkeypatch):
    monkeypatch.setattr(rates, "MOST_ENTRIES", 100)
    buckets = Buckets("test", Rate(1, 1), "Too many.")
    buckets.take("busy", 0)
    for number in range(1000):
        buckets.take(str(number), 0)
        assert allowed(lambda: buckets.take("busy", 0), 1) == 0
    assert len(buckets) <= 100


@pytest.fixture
def on_loopback():
    token = is_local.set(True)
    yield
    is_local.reset(token)


def test_an_address_has_a_ceiling_over_all_its_accounts(world, on_loopback):
    limited = RequestRates(world.service.accounts.owner_of, 0.001, clock=lambda: 0)
    tokens = [world.player().token for _ in range(5)]
    assert [allowed(lambda token=token: limited.admit("a", token), 9) for token in tokens] == [5, 5, 5, 5, 0]


def test_a_local_bot_at_1500_requests_a_second_meets_no_default(world, on_loopback):
    ticks = iter(range(10**6))
    limited = RequestRates(world.service.accounts.owner_of, 1, clock=lambda: next(ticks) / 1500)
    token = world.player().token
    assert allowed(lambda: limited.admit("a", token), 30_000) == 30_000


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "caller"),
    [
        ("203.0.113.9", "198.51.100.1", "203.0.113.9"),
        ("10.0.0.1", None, "10.0.0.1"),
        ("10.0.0.1", "198.51.100.1", "198.51.100.1"),
        ("10.0.0.1", "192.0.2.7, 198.51.100.1, 10.0.0.2", "198.51.100.1"),
        ("10.0.0.1", "192.0.2.7, unknown", "10.0.0.1"),
        ("10.0.0.1", "198.51.100.1:4711", "198.51.100.1"),
        ("::ffff:10.0.0.1", "[2001:db8::1:2:3:4]:4711", "2001:db8::/64"),
        ("2001:db8:0:1::5", None, "2001:db8:0:1::/64"),
        ("", "198.51.100.1", "127.0.0.1"),
    ],
)
def test_the_caller_is_the_nearest_hop_that_is_no_trusted_proxy(peer, forwarded_for, caller):
    assert Addresses([ip_network("10.0.0.0/8")]).of(peer, forwarded_for) == caller
