from prometheus_client.parser import text_string_to_metric_families


def samples(text):
    """Each value by its name without `eonlog_`, and the values of its labels in the order of their names."""
    return {
        " ".join([sample.name.removeprefix("eonlog_"), *dict(sorted(sample.labels.items())).values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
