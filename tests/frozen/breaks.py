"""How something new would break a user of something released. Each function yields a line for each way."""

_METHODS = ("get", "put", "post", "patch", "delete")
_CEILINGS = ("maximum", "maxLength", "maxItems")
_FLOORS = ("minimum", "minLength", "minItems")


def in_answer(old, new, where=""):
    """An object may gain fields. Nothing else may differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            if name in new:
                yield from in_answer(value, new[name], f"{where}.{name}")
            else:
                yield f"{where}.{name} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{where} had {len(old)} items, and has {len(new)}"
        for place, pair in enumerate(zip(old, new, strict=False)):
            yield from in_answer(*pair, f"{where}[{place}]")
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{where} was {old!r:.200}, and is {new!r:.200}"


def in_openapi(old, new):
    """Schemas are compared where routes use them, so a new route is free to have sets of its own."""
    documents = _Documents(old, new)
    for path, item in old["paths"].items():
        for method in filter(item.__contains__, _METHODS):
            where = f"{method.upper()} {path}"
            if method in new["paths"].get(path, {}):
                yield from documents.operation(path, method, where)
            else:
                yield f"{where} is gone"
    # Such as the games' views, which clients are generated for although no route names them.
    for name in sorted(old["components"]["schemas"].keys() - documents.seen - {"PaginationMetadata"}):
        if name in new["components"]["schemas"]:
            reference = {"$ref": f"#/components/schemas/{name}"}
            yield from documents.schema(reference, reference, name, sent=False)
        else:
            yield f"the schema {name} is gone"


class _Documents:
    def __init__(self, old, new):
        self.old, self.new, self.seen = old, new, set()

    def operation(self, path, method, where):
        old, new = self.old["paths"][path][method], self.new["paths"][path][method]
        if old.get("operationId") != new.get("operationId"):
            yield f"{where} has another operationId, by which generated clients name it"
        if _is_open(self.old, old) and not _is_open(self.new, new):
            yield f"{where} now needs a token"
        before, after = _parameters(self.old, path, method), _parameters(self.new, path, method)
        for name, parameter in before.items():
            if name in after:
                yield from self.schema(parameter["schema"], after[name]["schema"], f"{where} {name}", sent=True)
            else:
                yield f"{where} {name} is gone"
        for name, parameter in after.items():
            if parameter.get("required") and not before.get(name, {}).get("required"):
                yield f"{where} {name} is now required"
        before, after = _resolved(self.old, old.get("requestBody", {})), _resolved(self.new, new.get("requestBody", {}))
        if after.get("required") and not before.get("required"):
            yield f"{where} body is now required"
        yield from self._content(before, after, f"{where} body", sent=True)
        for status, response in old["responses"].items():
            if status in new["responses"]:
                pair = _resolved(self.old, response), _resolved(self.new, new["responses"][status])
                yield from self._content(*pair, f"{where} {status}", sent=False)
            else:
                yield f"{where} {status} is gone"

    def _content(self, old, new, where, sent):
        for kind, content in old.get("content", {}).items():
            if kind in new.get("content", {}):
                before, after = content.get("schema", {}), new["content"][kind].get("schema", {})
                if kind == "text/event-stream" and before in after.get("anyOf", ()):
                    continue  # It is still that text, and its frames are now described too.
                yield from self.schema(before, after, where, sent)
            else:
                yield f"{where} as {kind} is gone"

    def schema(self, old, new, where, sent):
        """What is `sent` may become looser, and what is received stricter: generated clients refuse a new value."""
        (old, name), (new, _) = _flattened(self.old, old), _flattened(self.new, new)
        self.seen.add(name)
        narrow, wide = (old["type"], new["type"]) if sent else (new["type"], old["type"])
        if wide and not (narrow and narrow <= wide):
            yield f"{where} had the types {sorted(old['type'])}, and has {sorted(new['type'])}"
        if "enum" in new and (lost := [each for each in old.get("enum", ()) if each not in new["enum"]]):
            yield f"{where} lost {lost}"
        closed = "enum" in old and not sent
        if closed and (gained := [each for each in new.get("enum", ["any value"]) if each not in old["enum"]]):
            yield f"{where} is a closed set, and gained {gained}"
        before, after = set(old.get("required", ())), set(new.get("required", ()))
        if sent:
            yield from (f"{where}.{field} is now required" for field in sorted(after - before))
            yield from _narrowings(old, new, where)
        else:
            yield from (f"{where}.{field} is no longer promised" for field in sorted(before - after))
        for field, schema in old.get("properties", {}).items():
            if field in new.get("properties", {}):
                yield from self.schema(schema, new["properties"][field], f"{where}.{field}", sent)
            else:
                yield f"{where}.{field} is gone"
        for part in ("items", "additionalProperties"):
            if isinstance(old.get(part), dict):
                now = new[part] if isinstance(new.get(part), dict) else {}
                yield from self.schema(old[part], now, f"{where}[]", sent)


def _narrowings(old, new, where):
    for bound in (*_CEILINGS, *_FLOORS):
        sign = 1 if bound in _CEILINGS else -1
        if bound in new and (bound not in old or sign * new[bound] < sign * old[bound]):
            yield f"{where} has a tighter {bound}"
    if "enum" in new and "enum" not in old:
        yield f"{where} now takes only {new['enum']}"
    if "default" in old and old["default"] != new.get("default", new.get("x-default")):
        yield f"{where} has another default"


def _is_open(document, operation):
    security = operation.get("security", document.get("security"))
    return not security or {} in security


def _parameters(document, path, method):
    item = document["paths"][path]
    listed = (_resolved(document, each) for each in (*item.get("parameters", ()), *item[method].get("parameters", ())))
    return {f"{each['in']} {each['name']}": each for each in listed}


def _resolved(document, node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return _resolved(document, document["components"][section][name])


def _flattened(document, schema):
    """One form for every way to spell "this, or null", with `type` as a set; and the schema's name, if it has one."""
    name, schema = schema.get("$ref", "").rpartition("/")[2], _resolved(document, schema)
    if "discriminator" in schema:
        schema = _merged([_resolved(document, case) for case in schema["oneOf"]], schema["discriminator"])
    types = schema.get("type", [])
    flat = schema | {"type": {types} if isinstance(types, str) else set(types)}
    for branch in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        part, part_name = _flattened(document, branch)
        values = {"enum": flat.get("enum", []) + part["enum"]} if "enum" in part else {}
        flat = part | flat | values | {"type": flat["type"] | part["type"]}
        name = name or part_name
    return flat, name


def _merged(cases, discriminator):
    """The one object that all the cases fit."""
    tag = discriminator["propertyName"]
    properties = {name: field for case in cases for name, field in case["properties"].items()}
    properties[tag] = {"type": "string", "enum": [case["properties"][tag]["const"] for case in cases]}
    required = set.intersection(*(set(case["required"]) for case in cases))
    return {"type": "object", "required": required, "properties": properties}


def in_commands(old, new):
    for name, before in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        before, after = _inputs(before), _inputs(new[name])
        for word, was in before.items():
            if word not in after:
                yield f"{name} {word} is gone"
                continue
            now = after[word]
            if was.get("takes_value") != now.get("takes_value") or (was["repeats"] and not now["repeats"]):
                yield f"{name} {word} takes another number of values"
            if now["choices"] and not (was["choices"] and set(was["choices"]) <= set(now["choices"])):
                yield f"{name} {word} now takes only {now['choices']}"
            for variable in was.get("variables", ()):
                if variable not in now["variables"]:
                    yield f"{name} {word} no longer reads {variable}"
        for word, now in after.items():
            if now["required"] and not before.get(word, {}).get("required"):
                yield f"{name} {word} is now required"


def _inputs(command):
    return command["flags"] | {f"argument {place}": each for place, each in enumerate(command["arguments"], 1)}


def in_python(old, new):
    for name, before in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        after = new[name]
        if "value" in before and before != after:
            yield f"{name} has another value"
        for base in before.get("bases", ()):
            if base not in after.get("bases", ()):
                yield f"{name} is no longer caught as {base}"
        for method in after.get("abstract", ()):
            if method not in before.get("abstract", ()):
                yield f"{name}.{method} must now be written by every subclass"
        if "parameters" in before and "parameters" not in after:
            yield f"{name} can no longer be called"
        elif "parameters" in before:
            yield from _in_signature(before["parameters"], after["parameters"], name)


def _in_signature(old, new, where):
    kept = {}
    for place, was in enumerate(old):
        if was["kind"].startswith("var_"):
            found = [each for each in new if each["kind"] == was["kind"]]
        elif was["kind"] == "positional_only":
            found = new[place : place + 1]
        else:
            found = [each for each in new if each["name"] == was["name"]]
        if not found:
            yield f"{where}({was['name']}) is gone"
            continue
        now = found[0]
        kept[now["name"]] = was
        has_moved = was["kind"].startswith("positional") and new.index(now) != place
        if has_moved or now["kind"] not in (was["kind"], "positional_or_keyword"):
            yield f"{where}({was['name']}) is passed in another way"
        if "default" in was and not now["required"] and now.get("default", ...) != was["default"]:
            yield f"{where}({was['name']}) has another default"
    for now in new:
        if now["required"] and not kept.get(now["name"], {}).get("required"):
            yield f"{where}({now['name']}) is now required"
