import orjson


def frames_of(chunks):
    """Each Server-Sent Event in these chunks, as a dict of its fields. A comment is `{"": text}`."""
    for chunk in chunks:
        for frame in chunk.decode().removesuffix("\n\n").split("\n\n"):
            fields = dict(line.split(": ", 1) for line in frame.split("\n"))
            yield fields | {"data": orjson.loads(fields["data"])} if "data" in fields else fields


def events_of(chunks):
    return (frame for frame in frames_of(chunks) if "" not in frame)
