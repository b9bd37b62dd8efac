"""The spans, and all that they say. None of it is a caller's text or an error's message, so none is a secret.

A trace crosses processes in a message that an append publishes just before its wake-ups. Nothing of it is stored.
"""

import os
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from random import getrandbits

from opentelemetry.context import Context
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.sdk.trace.sampling import ALWAYS_ON, Decision
from opentelemetry.trace import Span, SpanKind, StatusCode, get_current_span, set_span_in_context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

MOST_STEPS = 50
"""Of workers, in one trace. Otherwise a whole match of bots would hang from the request that created it."""
MOST_FRAMES = 8
"""Spans for one append in one process, however many watch."""
_MOST_CAUSES = 4096
_NO_PARENT = Context()
_W3C = TraceContextTextMapPropagator()


@dataclass(slots=True)
class _Task:
    """A request, or a worker's step, that is being recorded."""

    span: Span
    steps: int = 0
    has_appended: bool = False


@dataclass(slots=True)
class _Cause:
    """A recorded append, of this process or another."""

    parent: Context
    steps: int
    heard_at: int = field(default_factory=time.time_ns)
    frames: int = 0


@dataclass(slots=True)
class Appending:
    message: bytes
    """To publish with the append."""
    is_stored: bool = False


_task: ContextVar[_Task | None] = ContextVar("task", default=None)


class Tracer:
    def __init__(self, exporter: SpanExporter, process: str) -> None:
        ours = Resource.create({"service.name": "eonlog", "eonlog.process": process, "process.pid": os.getpid()})
        # The operator's sampler is asked once, where a trace enters. What it turns down makes no span at all.
        self._sampler = TracerProvider(shutdown_on_exit=False).sampler
        self.provider = TracerProvider(ALWAYS_ON, ours.merge(OTELResourceDetector().detect()))
        self.provider.add_span_processor(BatchSpanProcessor(exporter))
        self._spans = self.provider.get_tracer("eonlog")
        self._causes: OrderedDict[tuple[str, int], _Cause] = OrderedDict()
        """By stream and last `seq`. Only the event loop changes it."""

    def begin_request(self, traceparent: str, is_trusted: bool) -> None:
        """Anyone's request joins their trace, but only a trusted caller has a say in whether it is recorded."""
        parent = _parent_in(traceparent)
        is_sampled = self._is_sampled(parent if is_trusted else _NO_PARENT)
        _task.set(_Task(self._spans.start_span("request", parent, SpanKind.SERVER)) if is_sampled else None)

    def end_request(self, method: str, route: str, status: int, is_limited: bool) -> None:
        """Only a request that the rate limits counted and let in is sent, so they bound the spans too."""
        task = _task.get()
        _task.set(None)
        if task and (is_limited or task.has_appended):
            span = task.span
            span.update_name(f"{method} {route}")
            span.set_attributes({"http.request.method": method, "http.route": route})
            span.set_attribute("http.response.status_code", status)
            if status >= 500:
                span.set_status(StatusCode.ERROR)
            span.end()

    @contextmanager
    def work(self, name: str, stream: str, after: int | None) -> Iterator[None]:
        """It is sent only if it finds something to do, or fails."""
        cause = self._causes.get((stream, after)) if after else None
        parent, steps = (cause.parent, cause.steps) if cause and cause.steps < MOST_STEPS else (_NO_PARENT, 0)
        if parent is _NO_PARENT and not self._is_sampled(parent):
            yield
            return
        task = _Task(self._spans.start_span(name, parent, SpanKind.CONSUMER, {"eonlog.log": stream}), steps + 1)
        before, has_failed = _task.set(task), True
        try:
            with _noting_failure(task.span):
                yield
            has_failed = False
        finally:
            _task.reset(before)
            if has_failed or task.has_appended:
                task.span.end()

    def is_recording(self) -> bool:
        return _task.get() is not None

    @contextmanager
    def append(self, stream: str, seq: int, event_types: Sequence[str]) -> Iterator[Appending]:
        """Only while it `is_recording`."""
        task = _task.get()
        assert task
        task.has_appended = True
        span = self._spans.start_span("append", set_span_in_context(task.span, _NO_PARENT), SpanKind.PRODUCER)
        span.set_attributes({"eonlog.log": stream, "eonlog.seq": seq, "eonlog.events": event_types})
        carrier: dict[str, str] = {}
        _W3C.inject(carrier, set_span_in_context(span, _NO_PARENT))
        appending = Appending(f"{stream} {seq} {task.steps} {carrier['traceparent']}".encode())
        try:
            with _noting_failure(span):
                yield appending
            span.set_attribute("eonlog.stored", appending.is_stored)
            if appending.is_stored:  # This process may act on it before the message comes back.
                self.hear(appending.message)
        finally:
            span.end()

    def hear(self, message: bytes) -> None:
        with suppress(ValueError):
            stream, seq, steps, traceparent = message.decode().split(" ")
            if (key := (stream, int(seq))) not in self._causes:
                self._causes[key] = _Cause(_parent_in(traceparent), int(steps))
            if len(self._causes) > _MOST_CAUSES:
                self._causes.popitem(last=False)

    def frames(self, stream: str, after: int, upto: int) -> None:
        """These events are ready for one stream. Each span begins when this process heard of the append."""
        for seq in range(after + 1, upto + 1):
            if (cause := self._causes.get((stream, seq))) and cause.frames < MOST_FRAMES:
                cause.frames += 1
                said: dict[str, str | int] = {"eonlog.log": stream, "eonlog.seq": seq}
                self._spans.start_span("frame", cause.parent, SpanKind.CONSUMER, said, start_time=cause.heard_at).end()

    def _is_sampled(self, parent: Context) -> bool:
        """A ratio goes by the trace's id, so one that a stranger chose must not come here."""
        trace_id = get_current_span(parent).get_span_context().trace_id or getrandbits(128)
        return self._sampler.should_sample(parent, trace_id, "").decision is Decision.RECORD_AND_SAMPLE


def _parent_in(traceparent: str) -> Context:
    """A malformed one names no parent. `tracestate` and `baggage` are a caller's text, and are never read."""
    return _W3C.extract({"traceparent": traceparent}, _NO_PARENT)


@contextmanager
def _noting_failure(span: Span) -> Iterator[None]:
    """The error's type alone, since a rule's message may name a hidden card."""
    try:
        yield
    except Exception as error:
        span.set_attribute("error.type", type(error).__name__)
        span.set_status(StatusCode.ERROR)
        raise
