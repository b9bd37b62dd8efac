"""Whether Redis is fit to hold the only copy of every log."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from eonlog.cli.checkup import Finding, Level
from eonlog.events.redis.connection import Redis
from eonlog.events.redis.permissions import refused_in_store
from eonlog.events.redis.replica_counts import FORGET, MinReplicas, ReplicaCount
from eonlog.events.redis.servers import SAFETY_SETTINGS, have_had_replicas, server_reports, why_unsynced
from eonlog.events.redis.urls import Topology, parse_redis_url
from eonlog.settings import Settings

Facts: TypeAlias = Mapping[str, Any]
Judgement: TypeAlias = tuple[Level, str]

_OLDEST_VERSION = 7
_NEARLY_FULL = 0.85
_REFUSALS_NAMED = 4


def examine_servers(redis: Redis, settings: Settings) -> Iterator[Finding]:
    reports = server_reports(redis, "default", *SAFETY_SETTINGS)
    is_cluster = parse_redis_url(settings.redis or "").topology is Topology.CLUSTER
    have_had = have_had_replicas(redis)
    for report, has_had_replicas in zip(reports, have_had, strict=False):
        facts = report.facts
        judgements = {
            "redis": _role(facts, is_cluster),
            "version": _version(facts),
            "eviction": _eviction(facts),
            "persistence": _persistence(facts, settings.allow_data_loss),
            "saving": _saving(facts),
            "memory": _memory(facts),
            "replicas": _replicas(facts, settings.min_replicas, has_had_replicas),
        }
        for name, (level, detail) in judgements.items():
            yield Finding(name, level, f"{report.name}: {detail}" if is_cluster else detail)
    if all(_version(report.facts)[0] is not Level.FAILED for report in reports):
        has_replicas = any(have_had) or any(report.facts.get("connected_slaves") for report in reports)
        waits = has_replicas if settings.min_replicas == "auto" else bool(settings.min_replicas)
        yield judge_permissions("permissions", refused_in_store(redis, waits))


def judge_permissions(name: str, refused: list[str]) -> Finding:
    if not refused:
        return Finding(name, Level.OK, "Redis lets this user do all that is needed.")
    named = ", ".join(refused[:_REFUSALS_NAMED]) + (", and more" if refused[_REFUSALS_NAMED:] else "")
    advice = "Give it the permissions in deploy/eonlog.acl: the keys eonlog:* and rq:*, and the channels eonlog:*."
    return Finding(name, Level.FAILED, f"The Redis user's ACL does not allow {named}. {advice}")


def _role(facts: Facts, is_cluster: bool) -> Judgement:
    if facts.get("cluster_enabled") and not is_cluster:
        return Level.FAILED, "This Redis is a node of a cluster. Name it as redis+cluster://HOST:PORT."
    if facts.get("role") == "slave":
        return Level.FAILED, "This Redis is a replica. Name its primary, or its sentinels with redis+sentinel://."
    return Level.OK, "Redis answers."


def _version(facts: Facts) -> Judgement:
    if "redis_version" not in facts:
        return Level.WARNING, f"Redis will not tell its version. Eonlog needs {_OLDEST_VERSION}.0 or later."
    if int(str(facts["redis_version"]).partition(".")[0]) < _OLDEST_VERSION:
        return Level.FAILED, f"Redis {facts['redis_version']} is too old. Eonlog needs {_OLDEST_VERSION}.0 or later."
    family = "valkey" if "valkey_version" in facts else "redis"
    return Level.OK, f"{family.capitalize()} {facts[f'{family}_version']}."


def _eviction(facts: Facts) -> Judgement:
    policy = facts.get("maxmemory_policy") or facts.get("maxmemory-policy")
    if policy is None:
        return Level.WARNING, "Redis will not tell its maxmemory-policy. Make sure that it is noeviction."
    if policy != "noeviction":
        return Level.FAILED, f"Redis may evict keys: its maxmemory-policy is {policy}. Set that to noeviction."
    return Level.OK, "maxmemory-policy is noeviction."


def _persistence(facts: Facts, allow_data_loss: bool) -> Judgement:
    if cause := why_unsynced(facts):
        return Level.WARNING if allow_data_loss else Level.FAILED, cause
    if "appendfsync" not in facts:
        return Level.WARNING, "Redis will not tell whether it syncs. It needs appendonly yes and appendfsync always."
    return Level.OK, "appendonly is on, with appendfsync always."


def _saving(facts: Facts) -> Judgement:
    if "err" in (facts.get("aof_last_write_status"), facts.get("aof_last_bgrewrite_status")):
        return Level.FAILED, "Redis could not write its append-only file. Look at its disk and its log."
    return Level.OK, "Redis reports no failed write to its disk."


def _memory(facts: Facts) -> Judgement:
    if "used_memory" not in facts:
        return Level.WARNING, "Redis will not tell how much memory it uses."
    used, most = facts["used_memory"], facts.get("maxmemory")
    if not most:
        return Level.OK, f"{used / 2**20:.0f} MiB in use, with no maxmemory."
    state = f"{used / 2**20:.0f} MiB in use of {most / 2**20:.0f}."
    if used < most * _NEARLY_FULL:
        return Level.OK, state
    return Level.FAILED if used >= most else Level.WARNING, f"{state} Raise maxmemory, or run `eonlog archive`."


def _replicas(facts: Facts, asked: MinReplicas, has_had_any: bool) -> Judgement:
    count = ReplicaCount.from_info(facts)
    needed = count.needed(has_had_any) if asked == "auto" else asked
    if "connected_slaves" not in facts:
        detail = "Redis will not tell how many replicas it has."
        return Level.WARNING if asked else Level.OK, f"{detail} {FORGET}" if asked == "auto" and needed else detail
    if count.online < needed and asked == "auto":
        return Level.FAILED, f"It has had replicas and none is online, so play is refused. {FORGET}"
    if count.online < needed:
        return Level.FAILED, f"{count.online} replicas are online and --min-replicas is {needed}, so play is refused."
    if count.online > needed:
        risk = "so a failover can lose acknowledged events. Leave it out."
        return Level.WARNING, f"{count.online} are online and --min-replicas is {needed}, {risk}"
    return Level.OK, f"{count.online} online, {needed} needed."
