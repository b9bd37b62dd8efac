"""An OpenID Connect provider on loopback that signs whatever a test asks for."""

import json
import secrets
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT = "eonlog-test"
DISCOVERY = "/.well-known/openid-configuration"


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server
        provider.asked.append(self.path)
        if self.command == "POST":
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            provider.exchanges.append(form | {"authorization": self.headers["Authorization"]})
        provider.is_awake.wait(60)
        answer = provider.answers.get(self.path) or {"keys": provider.public_keys()}
        with suppress(OSError):
            self.send_response(provider.status)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class FakeProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.settings = {"oidc_issuer": self.url, "oidc_client": CLIENT}
        self.keys = {"first": (new_key(), "ES256")}
        endpoints = {"jwks_uri": "/keys", "authorization_endpoint": "/auth", "token_endpoint": "/token"}
        self.answers = {DISCOVERY: {"issuer": self.url} | {name: self.url + path for name, path in endpoints.items()}}
        self.status, self.asked, self.exchanges, self.is_awake = 200, [], [], threading.Event()
        self.is_awake.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_awake.set()
        self.shutdown()
        self.server_close()

    def public_keys(self):
        return [
            jwt.get_algorithm_by_name(algorithm).to_jwk(key if isinstance(key, bytes) else key.public_key(), True)
            | {"kid": kid}
            for kid, (key, algorithm) in self.keys.items()
        ]

    def id_token(self, sub="ada", *, kid=None, signed_with=None, header=None, **claims):
        """By its newest key, unless told otherwise. A claim of None is left out."""
        now, kid = int(time.time()), kid or [*self.keys][-1]
        usual = {"iss": self.url, "aud": CLIENT, "sub": sub, "iat": now, "exp": now + 3600, "jti": secrets.token_hex()}
        given = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(given, *(signed_with or self.keys[kid]), {"kid": kid} | (header or {}))
