import ssl
import threading
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from eonlog.service.webhooks.addresses import RefusedAddress, is_public
from tests.service.webhooks.sending import WEBHOOK, send_test, subscribe

NOT_PUBLIC = [
    *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.9", "169.254.7.7", "100.64.0.9"),
    *("192.0.0.99", "198.18.0.9", "224.0.0.9", "240.0.0.9", "255.255.255.255"),
    *("::", "::1", "fe80::9", "fe80::9%lo", "fc00::9", "fec0::9", "ff0e::9", "2001::9", "2002:a01:203::9"),
    *("::ffff:127.0.0.1", "::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::10.1.2.3", "64:ff9b:1::9"),
]
PUBLIC = ["11.0.0.9", "172.32.0.9", "2a00::9", "64:ff9b::11.0.0.9"]


def refusal(player, url):
    response = player.request("PUT", WEBHOOK, json={"url": url})
    assert (response.status_code, player.get(WEBHOOK).status_code) == (422, 404)
    return response.json["errors"]["url"][0]


def test_which_addresses_are_public():
    assert [each for each in NOT_PUBLIC + PUBLIC if is_public(ip_address(each))] == PUBLIC


def test_a_name_with_any_address_that_is_not_public_is_not_saved(make_world, names, dialled):
    player = make_world(allow="").player()
    for address in NOT_PUBLIC:
        names["mixed.test"] = [PUBLIC[0], address]
        message = refusal(player, "https://mixed.test/hook")
        assert "--webhook-allow" in message
        assert address not in message
    names["mixed.test"] = PUBLIC
    assert player.ok("PUT", WEBHOOK, {"url": "https://mixed.test/hook"})["active"]
    assert not dialled


def test_the_operator_allows_only_the_networks_listed(make_world, names):
    player = make_world(allow="10.1.0.0/16, fc00::/64").player()
    names.update({"out.test": ["10.2.0.1"], "in.test": ["10.1.2.3", "::ffff:10.1.0.1", "fc00::9"]})
    assert "private" in refusal(player, "http://out.test")
    assert player.ok("PUT", WEBHOOK, {"url": "http://in.test"})["active"]


def test_malformed_urls_are_refused(make_world):
    player = make_world().player()
    urls = [
        "hooks.test",
        "ftp://hooks.test",
        "file:///hook",
        "http://",
        "http://[::1",
        "http://a..test",
        "http://no.test",
    ]
    urls += [
        f"http://hooks.test{rest}" for rest in (":0", ":99999", ":x", "/a b", "/a\r\nB: c", "\\@hooks.test", "/\0")
    ]
    for url in [*urls, "http://me:word@hooks.test", "http://hooks.test/" + "a" * 2000]:
        assert refusal(player, url)


def test_the_address_is_checked_again_at_sending(make_world, names, receiver, dialled):
    world = make_world(allow="")
    names["hooks.test"] = [PUBLIC[0]]
    player = subscribe(world, receiver.url())
    names["hooks.test"] = ["127.0.0.1"]
    assert "loopback" in send_test(world, player)["error"]
    assert not dialled


def test_the_very_address_that_was_checked_is_dialled(make_world, receiver, dialled):
    asked = []
    world = make_world(resolve=lambda host: asked.append(host) or ["127.0.0.1"])
    player = subscribe(world, receiver.url("/caf\u00e9?a=1#part"))
    asked.clear()
    assert send_test(world, player)["status"] == 204
    assert (asked, dialled) == (["hooks.test"], [("127.0.0.1", receiver.port)])
    (request,) = receiver.received
    assert (request.path, request.headers["host"]) == ("/caf%C3%A9?a=1", f"hooks.test:{receiver.port}")


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_a_failure_and_is_not_followed(make_world, receiver, status):
    world = make_world()
    receiver.statuses = [status]
    assert "not followed" in send_test(world, subscribe(world, receiver.url()))["error"]
    assert [each.path for each in receiver.received] == ["/hook"]


def test_a_look_up_that_hangs_is_given_up(make_world):
    released = threading.Event()
    guard = make_world(resolve=lambda _: released.wait(30) and ()).service.address_guard
    with pytest.raises(RefusedAddress, match="too long"):
        guard.check("http://hooks.test", seconds=0.05)
    released.set()


def test_tls_checks_the_name_although_the_address_is_pinned(make_world, names, receiver, tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=hooks.test")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names_it = x509.SubjectAlternativeName([x509.DNSName("hooks.test")])
    certificate = builder.add_extension(names_it, critical=False).sign(key, hashes.SHA256())
    pem, file = serialization.Encoding.PEM, tmp_path / "receiver.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    receiver.socket = tls.wrap_socket(receiver.socket, server_side=True)

    world = make_world()
    names["other.test"] = ["127.0.0.1"]
    right, wrong = (subscribe(world, receiver.url(host=host, scheme="https")) for host in ("hooks.test", "other.test"))
    assert "certificate" in send_test(world, right)["error"]
    world.workplace.courier.tls.load_verify_locations(file)
    assert send_test(world, right)["status"] == 204
    assert "certificate" in send_test(world, wrong)["error"]
