"""Which id tokens pass, and how the provider is asked."""

import subprocess
import sys
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

from eonlog.cli.checkup import Level
from eonlog.cli.checkup.sign_in import examine_provider
from eonlog.service.sign_in import provider as provider_module
from eonlog.service.sign_in.provider import Provider
from eonlog.settings import Settings, SettingsError
from tests.support.processes import eventually
from tests.support.provider import CLIENT, DISCOVERY, new_key

SHARED = b"a secret that is long enough for HS256"
WRONG = {
    "expired": ({"exp": -1}, "has expired"),
    "issued two days ago": ({"iat": -2 * 86400}, "has expired"),
    "early": ({"nbf": 600}, "not valid yet"),
    "another audience": ({"aud": "another"}, "another audience"),
    "shared with another client": ({"aud": [CLIENT, "another"], "azp": "another"}, "another audience"),
    "another issuer": ({"iss": "https://elsewhere.test"}, "another issuer"),
    "no signature": ({"signed_with": (None, "none")}, "must be signed"),
    "a symmetric key that is published": ({"kid": "shared"}, "must be signed"),
    "an unknown key": ({"kid": "unknown", "signed_with": (new_key(), "ES256")}, "not signed by any key"),
    "another key under a known name": ({"signed_with": (new_key(), "ES256")}, "not signed by any key"),
    "a symmetric key's name": ({"kid": "shared", "signed_with": (new_key(), "ES256")}, "not signed by any key"),
    "no expiry": ({"exp": None}, "exp"),
    "no audience": ({"aud": None}, "aud"),
    "no subject": ({"sub": None}, "sub"),
    "an empty subject": ({"sub": ""}, "no usable subject"),
    "an access token": ({"header": {"typ": "at+jwt"}}, "another kind"),
    "a logout token": ({"events": {}}, "another kind"),
}
EXCHANGE = {"code": "c", "code_verifier": "v", "redirect_uri": "https://table.test/sign-in", "nonce": "n"}


def send(world, id_token):
    return world.spectator.post("/v1/sign-in", {"id_token": id_token})


@pytest.fixture
def clock(world):
    """The provider's own, which the test moves."""
    world.service.id_tokens.provider = Provider(world.service.settings, lambda: world.clock() / 1000)
    return world.clock


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_token_is_refused_with_its_cause(world, provider, fault):
    provider.keys = {"shared": (SHARED, "HS256")} | provider.keys
    changes, cause = WRONG[fault]
    times = {name: int(time.time()) + value for name, value in changes.items() if isinstance(value, int)}
    refusal = send(world, provider.id_token(**changes | times))
    assert (refusal.status_code, cause in refusal.json["detail"]) == (401, True), refusal.text
    assert send(world, provider.id_token()).status_code == 200


@pytest.mark.parametrize("text", ["nonsense", "a.b.c", "W10.e30.", "eyJhbGciOltdfQ.e30.", "é.é.é"])
def test_what_is_no_token_is_refused_without_asking_the_provider(world, provider, text):
    assert (send(world, text).status_code, provider.asked) == (401, [])


def test_each_family_of_keys_works_but_not_a_short_one(world, provider):
    long, short = (rsa.generate_private_key(65537, bits) for bits in (2048, 1024))
    provider.keys |= {"r": (long, "RS256"), "p": (long, "PS256"), "e": (ed25519.Ed25519PrivateKey.generate(), "EdDSA")}
    provider.keys["short"] = short, "RS256"
    assert [send(world, provider.id_token(kid=kid)).status_code for kid in "rpe"] == [200] * 3
    with pytest.warns(UserWarning, match="1024"):
        assert send(world, provider.id_token(kid="short")).status_code == 401


def test_a_new_key_works_at_once_and_a_withdrawn_one_stops(world, provider, clock):
    first, again = provider.id_token(), provider.id_token()
    assert send(world, first).status_code == 200
    provider.keys["second"] = new_key(), "ES256"
    assert send(world, provider.id_token()).status_code == 200
    del provider.keys["first"]
    clock.advance(600)
    assert send(world, again).status_code == 401


def test_unknown_keys_cause_three_fetches_and_then_one_in_ten_seconds(world, provider, clock):
    for expected in (3, 4):
        for number in range(10):
            assert send(world, provider.id_token(kid=str(number), signed_with=(new_key(), "ES256"))).status_code == 401
        assert provider.asked.count("/keys") == expected
        clock.advance(10)


def test_known_keys_serve_for_a_day_while_the_provider_is_down(world, provider, clock):
    send(world, provider.id_token())
    provider.status = 500
    clock.advance(23 * 3600)
    assert send(world, provider.id_token()).status_code == 200
    assert send(world, provider.id_token(kid="new", signed_with=(new_key(), "ES256"))).status_code == 503
    clock.advance(3600)
    assert "status 500" in send(world, provider.id_token()).json["detail"]
    provider.status = 200
    assert send(world, provider.id_token()).status_code == 200


def test_a_provider_that_hangs_is_asked_once_and_holds_up_no_match(world, provider, monkeypatch):
    monkeypatch.setattr(provider_module, "TIMEOUT_SECONDS", 60)
    provider.is_awake.clear()
    with ThreadPoolExecutor(40) as pool:  # More than the service has threads.
        waiting = [pool.submit(send, world, provider.id_token(str(number))) for number in range(40)]
        eventually(lambda: provider.asked)
        assert len(world.play(*world.start(), moves=4)) == 4
        assert not any(each.done() for each in waiting)
        provider.is_awake.set()
    assert {each.result().status_code for each in waiting} == {200}
    assert provider.asked == [DISCOVERY, "/keys"]


def test_a_provider_that_never_answers_is_given_up(world, provider, monkeypatch):
    monkeypatch.setattr(provider_module, "TIMEOUT_SECONDS", 0.05)
    provider.is_awake.clear()
    refusal = send(world, provider.id_token())
    assert (refusal.status_code, "does not answer" in refusal.json["detail"]) == (503, True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"issuer": "https://elsewhere.test"}, "must match exactly"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "not an https URL"),
        ({"token_endpoint": "http://elsewhere.test/token"}, "not an https URL"),
        ({"jwks_uri": 3}, "not OpenID Connect"),
        ({"padding": "x" * 2**20}, "too much"),
    ],
)
def test_a_wrong_discovery_document_is_named_to_the_caller_and_by_doctor(world, provider, change, cause):
    assert [each.level for each in examine_provider(world.service.settings)] == [Level.OK]
    provider.answers[DISCOVERY] |= change
    refusal, (finding,) = send(world, provider.id_token()), examine_provider(world.service.settings)
    assert (refusal.status_code, finding.level) == (503, Level.WARNING)
    assert cause in refusal.json["detail"] and cause in finding.detail


def test_a_code_gives_an_id_token_only_with_its_nonce(world, provider):
    provider.answers["/token"] = {"id_token": (id_token := provider.id_token(nonce="n"))}
    assert world.spectator.ok("POST", "/v1/sign-in/code", EXCHANGE) == {"id_token": id_token}
    assert "nonce" in world.spectator.post("/v1/sign-in/code", EXCHANGE | {"nonce": "other"}).json["detail"]
    for error, status in (("invalid_grant", 401), ("invalid_client", 503)):
        provider.answers["/token"], provider.status = {"error": error}, 400
        assert world.spectator.post("/v1/sign-in/code", EXCHANGE).status_code == status


def test_a_secret_is_sent_as_the_provider_asks(world_with, provider):
    world_with(oidc_secret="a:b").spectator.post("/v1/sign-in/code", EXCHANGE)
    provider.answers[DISCOVERY]["token_endpoint_auth_methods_supported"] = ["client_secret_post"]
    world_with(oidc_secret="a:b").spectator.post("/v1/sign-in/code", EXCHANGE)
    basic = f"Basic {b64encode(f'{CLIENT}:a%3Ab'.encode()).decode()}"
    sent = [(each["authorization"], each.get("client_secret")) for each in provider.exchanges]
    assert sent == [(basic, None), (None, "a:b")]


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"sign_up": "oidc"}, "--oidc-issuer"),
        ({"oidc_client": "c"}, "--oidc-issuer"),
        ({"oidc_issuer": "https://id.test"}, "--oidc-client"),
        *(
            ({"oidc_issuer": url, "oidc_client": "c"}, "--oidc-issuer")
            for url in ("http://id.test", "id.test", "https://id.test:port", "https://id.test?x", "https://a:b@id.test")
        ),
    ],
)
def test_half_a_provider_is_refused(given, named):
    with pytest.raises(SettingsError, match=f"^{named}"):
        Settings(**given)


@pytest.mark.slow
def test_a_service_with_no_provider_does_not_load_the_library(tmp_path):
    program = f"""import sys, fakeredis, tests.support.world as w, eonlog.cli.commands.doctor
w.World(fakeredis.FakeRedis(), {str(tmp_path)!r}).player()
assert "jwt" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True)
