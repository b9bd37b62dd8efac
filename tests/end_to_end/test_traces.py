"""Real processes, and a collector of OTLP on loopback."""

import json
import sys
from collections import Counter
from random import Random

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.answers import random_answer
from tests.support.processes import Server, clean_environment, eonlog, eventually, play_to_the_end
from tests.support.receiver import Receiver

pytestmark = pytest.mark.slow

TRACE, CALLER = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
TRACED = {"traceparent": f"00-{TRACE}-{CALLER}-01"}
AGAINST_A_BOT = {"game": "age-of-eon", "seats": ["open", "bot:random"]}
WITHOUT_THE_EXTRA = (
    sys.executable,
    "-c",
    "import sys; sys.modules['opentelemetry'] = None; import eonlog.cli; eonlog.cli.main()",
)


def sending_to(collector, path="/v1/traces", **more):
    endpoint = collector.url(path, "127.0.0.1")
    return clean_environment(OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=endpoint, NO_PROXY="127.0.0.1", **more)


def spans_in(collector):
    """Each with the name of its process."""
    return [
        (span, next(each.value.string_value for each in sent.resource.attributes if each.key == "eonlog.process"))
        for request in collector.received
        for sent in ExportTraceServiceRequest.FromString(request.body).resource_spans
        for scope in sent.scope_spans
        for span in scope.spans
    ]


def tree(spans, parent):
    children = [(span, process) for span, process in spans if span.parent_span_id == parent]
    return sorted((f"{span.name} in {process}", tree(spans, span.span_id)) for span, process in children)


def match_in_which_the_bot_chose_first(player):
    """Or None, since chance decides that. The player's answer will then end the phase."""
    created = player.post("/v1/matches", json=AGAINST_A_BOT | {"title": "Our title"}).raise_for_status()
    path = f"/v1/matches/{created.json()['id']}"
    if player.post(f"{path}/join", json={"entropy": "our entropy"}).raise_for_status().json()["prompt"]:
        return None
    return player.get(path, params={"after": 3, "wait": 30}).json()


def test_one_trace_leads_from_a_request_through_the_workers_to_the_frames(tmp_path):
    with Receiver() as collector:
        with Server(tmp_path / "data", env=sending_to(collector), processes=2) as server:
            ada = server.player("Ada Lovelace")
            match = eventually(lambda: match_in_which_the_bot_chose_first(ada))
            path = f"/v1/matches/{match['id']}"
            with ada.stream("GET", f"{path}/stream", params={"after": match["seq"]}) as stream:
                lines = stream.iter_lines()
                next(lines)
                answer = {"prompt": match["prompt"]["id"], **random_answer(match["prompt"], Random(0))}
                ada.post(f"{path}/actions", json=answer, headers=TRACED | {"tracestate": "a=ours"}).raise_for_status()
                events = (json.loads(line[5:])["event"] for line in lines if line.startswith("data:"))
                types = [next(events)["type"] for _ in range(3)]
            assert types == ["action_taken", "phase_resolved", "action_taken"]
            ada.get("/v1/matches/our-path?our=query")
            ada.post(f"{path}/resign").raise_for_status()
            log = ada.get(f"{path}/export").raise_for_status().text
        spans = [(span, process) for span, process in spans_in(collector) if span.trace_id.hex() == TRACE]

    frame = ("frame in api", [])
    bots_move = ("bot move in quick", [("append in quick", [frame])])
    resolution = ("resolve in clock", [("append in clock", [bots_move, frame])])
    assert tree(spans, bytes.fromhex(CALLER)) == [
        ("POST /v1/matches/<match_id>/actions in api", [("append in api", [frame, resolution])])
    ]
    assert len(spans) == 9
    sent = b"".join(request.body for request in collector.received)
    assert match["id"].encode() in sent
    token = ada.headers["Authorization"].split()[1]
    for secret in (token, "Lovelace", "Our title", "our entropy", "our-path", "query", "ours", answer["action"]):
        assert secret.encode() not in sent
    assert TRACE not in log


def test_a_strangers_header_adds_no_span_and_breaks_nothing(tmp_path):
    # This ratio takes the id below, which a stranger can work out.
    rare = {"OTEL_TRACES_SAMPLER": "parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG": "1e-12"}
    forwarded = {"X-Forwarded-For": "203.0.113.9"}
    chosen = f"00-{'0' * 31}1-{CALLER}-01"
    with Receiver() as collector:
        with Server(tmp_path / "data", env=sending_to(collector, **rare)) as server, server.http() as http:
            for header in (chosen, TRACED["traceparent"], "", "00-x", f"00-{'0' * 32}-{CALLER}-01", b"\xff" * 4000):
                http.get("/v1/games", headers={"traceparent": header, **forwarded}).raise_for_status()
            http.get("/v1/games", headers={"traceparent": b"\xff" * 4000}).raise_for_status()
            http.get("/healthz", headers=TRACED).raise_for_status()
            http.get("/v1/matches", headers=TRACED).raise_for_status()
        assert Counter(span.name for span, _ in spans_in(collector)) == {"GET /v1/matches": 1}


def test_a_flood_that_the_limits_refuse_reaches_no_collector(tmp_path):
    with Receiver() as collector:
        with Server(tmp_path / "data", env=sending_to(collector), rate_limits="0.01") as server, server.http() as http:
            stranger = TRACED | {"X-Forwarded-For": "203.0.113.9"}
            statuses = Counter(http.get("/v1/games", headers=stranger).status_code for _ in range(100))
        assert statuses[429] and len(spans_in(collector)) == statuses[200] > 0


def test_a_match_is_played_while_the_collector_answers_nothing(tmp_path):
    patient = {"OTEL_EXPORTER_OTLP_TIMEOUT": "600", "OTEL_BSP_SCHEDULE_DELAY": "10"}
    small = {"OTEL_BSP_MAX_QUEUE_SIZE": "8", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "8"}
    with Receiver() as collector:
        with Server(tmp_path / "data", env=sending_to(collector, "/silent", **patient, **small)) as server:
            ada = server.player()
            play_to_the_end(ada, ada.post("/v1/matches", json=AGAINST_A_BOT).json()["id"])
        # Each process's first export was still waiting when the service stopped.
        assert len(collector.received) == len({process for _, process in spans_in(collector)}) >= 3
    assert server.process.returncode == 0
    assert 0 < server.log.read_text().count("Queue full") < 20


def test_only_traces_need_the_extra(tmp_path):
    with Server(tmp_path / "data", command=WITHOUT_THE_EXTRA) as server:
        server.player().post("/v1/matches", json=AGAINST_A_BOT, headers=TRACED).raise_for_status()
    with Receiver() as collector:
        ran = eonlog("worker", "--data", server.data, command=WITHOUT_THE_EXTRA, env=sending_to(collector))
    assert ran.returncode == 2
    assert "pip install 'eonlog[tracing]'" in ran.stderr
