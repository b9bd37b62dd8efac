"""A client's way to answer any prompt, knowing only the four kinds of field."""


def random_answer(prompt, random):
    action = random.choice(prompt["actions"])
    return {"action": action["id"], "args": {field["name"]: _value(field, random) for field in action["fields"]}}


def _value(field, random):
    if field["kind"] == "one":
        return random.choice(field["options"])
    if field["kind"] == "many":
        return random.sample(field["options"], random.randint(field["min"], min(field["max"], len(field["options"]))))
    if field["kind"] == "integer":
        return random.randint(field["min"], field["max"])
    costs, left = field.get("costs", {}), field.get("budget", 0)
    units = [name for name, limit in field["limits"].items() for _ in range(limit)]
    random.shuffle(units)
    units.sort(key=lambda name: costs.get(name, 0))
    counts = {}
    for name in units[: random.randint(field["min"], field["max"])]:
        if costs.get(name, 0) <= left:
            left -= costs.get(name, 0)
            counts[name] = counts.get(name, 0) + 1
    return counts
