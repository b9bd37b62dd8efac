import pytest
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from eonlog.settings import SettingsError
from eonlog.tracing.spans import MOST_FRAMES, MOST_STEPS, Tracer
from eonlog.tracing.starting import is_asked_for

COLLECTOR = {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://collector.test:4318"}


@pytest.fixture
def traced():
    """A tracer, and a function that gives what it has sent."""
    exporter = InMemorySpanExporter()
    tracer = Tracer(exporter, "test")
    yield tracer, lambda: tracer.provider.force_flush() and exporter.get_finished_spans()
    tracer.provider.shutdown()


def step(tracer, seq, is_stored=True):
    with tracer.work("bot move", "m_1", seq - 1), tracer.append("m_1", seq, ["action_taken"]) as appending:
        appending.is_stored = is_stored


def test_a_collector_turns_traces_on_unless_they_are_turned_off():
    assert is_asked_for(COLLECTOR)
    assert not is_asked_for({"OTEL_SERVICE_NAME": "ours", "OTEL_EXPORTER_OTLP_ENDPOINT": ""})
    assert not is_asked_for(COLLECTOR | {"OTEL_SDK_DISABLED": "TRUE"})
    assert not is_asked_for(COLLECTOR | {"OTEL_TRACES_EXPORTER": "none", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OTEL_TRACES_EXPORTER", "zipkin"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "collector.test:4318"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector.test:port"),
    ],
)
def test_what_cannot_be_given_is_refused_by_name(name, value):
    with pytest.raises(SettingsError, match=name):
        is_asked_for(COLLECTOR | {name: value})


def test_a_match_of_bots_is_not_one_endless_trace(traced):
    tracer, sent = traced
    for seq in range(1, 2 * MOST_STEPS + 2):
        step(tracer, seq)
    assert len({span.context.trace_id for span in sent()}) == 3


def test_a_crowd_adds_few_spans_and_a_lost_race_none(traced):
    tracer, sent = traced
    step(tracer, 1)
    step(tracer, 2, is_stored=False)
    for _ in range(100):
        tracer.frames("m_1", 0, 2)
    assert [span.attributes["eonlog.seq"] for span in sent() if span.name == "frame"] == [1] * MOST_FRAMES


def test_a_failure_is_told_by_its_type_alone(traced):
    tracer, sent = traced
    with pytest.raises(KeyError), tracer.work("resolve", "m_1", 1):
        raise KeyError("the queen of spades")
    (span,) = sent()
    assert (span.attributes["error.type"], span.status.is_ok) == ("KeyError", False)
    assert "queen" not in span.to_json()


def test_a_refused_request_and_an_idle_step_send_nothing(traced):
    tracer, sent = traced
    tracer.begin_request("", is_trusted=False)
    tracer.end_request("GET", "/v1/games", 429, is_limited=False)
    with tracer.work("keep time", "m_1", None):
        tracer.hear(b"\xff not a trace")
    assert sent() == ()
