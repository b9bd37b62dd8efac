import pytest

from eonlog.events.redis.connection import BadRedisUrl, connect, connect_queue
from eonlog.events.redis.urls import Topology, parse_redis_url


def test_a_sentinel_url_has_sentinels_a_name_a_database_and_two_passwords():
    url = parse_redis_url("redis+sentinel://ada:p%40ss@127.0.0.1:1,[::1]/main/2?sentinel_password=other")

    assert (url.topology, url.service) == (Topology.SENTINEL, "main")
    assert url.addresses == [("127.0.0.1", 1), ("::1", 26379)]
    assert url.options == {"username": "ada", "password": "p@ss", "db": 2}
    assert url.sentinel_options == {"username": None, "password": "other"}


def test_a_plus_in_a_password_is_a_plus():
    url = parse_redis_url("redis+sentinel://:a+b@127.0.0.1:1/main?sentinel_password=c+d%2B%20e@f=")

    assert (url.options["password"], url.sentinel_options["password"]) == ("a+b", "c+d+ e@f=")
    assert parse_redis_url("unix:///a+b%20c/r.sock?password=x+y").options.items() >= {
        ("path", "/a+b c/r.sock"),
        ("password", "x+y"),
    }


def test_tls_covers_the_sentinels_too():
    url = "rediss+sentinel://127.0.0.1:1/main?ssl_ca_certs=ca.pem"

    assert parse_redis_url(url).sentinel_options.items() >= {"ssl": True, "ssl_ca_certs": "ca.pem"}.items()
    assert "SSL" in connect(url).connection_pool.connection_class.__name__


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("127.0.0.1:1", "one of the forms"),
        ("unix+cluster://:hunter2@127.0.0.1:1", "one of the forms"),
        ("redis://:hunter2/x@127.0.0.1:1", "%2F"),
        ("redis://:hunter2@127.0.0.1:1?colour=red", "colour"),
        ("redis://:/hunter2@127.0.0.1:1", "%2F"),
        ("redis://:12/hunter2@127.0.0.1:1", "%2F"),
        ("redis://:#hunter2@127.0.0.1:1", "%23"),
        ("redis://:?hunter2@127.0.0.1:1", "%3F"),
        ("redis://127.0.0.1:1/one", "must be a number"),
        ("redis://127.0.0.1:1/1/2", "must be a number"),
        ("redis://127.0.0.1:1/1?db=2", "two databases"),
        ("redis://127.0.0.1:1?db=1&db=2", "twice"),
        ("redis://127.0.0.1:0", "port"),
        ("unix://run/redis.sock", "three slashes"),
        ("rediss://127.0.0.1:1?ssl_cert_reqs=maybe", "option"),
        ("redis+sentinel://ada:12/hunter2@127.0.0.1:1", "%2F"),
        ("redis+sentinel://127.0.0.1:1/main/one", "must be a number"),
        ("redis+sentinel://127.0.0.1:1/main?sentinel_password=a&hunter2", "%26"),
        ("redis+sentinel://:hunter2@127.0.0.1:1", "primary's name"),
        ("redis+sentinel://:hunter2@127.0.0.1:port/main", "HOST:PORT"),
        ("redis+cluster://:hunter2@", "HOST:PORT"),
        ("redis+cluster://:hunter2@127.0.0.1:1/3", "only database 0"),
        ("redis+cluster://:hunter2@127.0.0.1:1?colour=red", "colour"),
    ],
)
def test_a_bad_url_is_refused_without_its_password(url, cause):
    with pytest.raises(BadRedisUrl, match=cause) as refusal:
        connect(url)

    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("queue", [None, "redis+cluster://127.0.0.1:1"])
def test_the_queue_refuses_a_cluster(queue):
    with pytest.raises(BadRedisUrl, match="--queue-redis"):
        connect_queue("redis+cluster://127.0.0.1:1", queue)
