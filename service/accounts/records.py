"""Players, operators and auditors. Names live here and never in a log, so they can be erased."""

import secrets
import unicodedata
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from functools import partial
from typing import Any

import msgspec
import orjson

from eonlog.events.records import Event
from eonlog.events.redis.connection import Command, Redis, write_all, write_if
from eonlog.events.redis.redis_keys import ACCOUNTS, ACCOUNTS_CHANNEL, TABLES
from eonlog.events.store.operators_log import Act
from eonlog.pacing import paced
from eonlog.referee.refusals import Forbidden, NotFound, Unauthenticated
from eonlog.service.accounts.identities import Identity, indexing
from eonlog.service.accounts.parsed_tables import ParsedTable
from eonlog.service.accounts.revocations import REVOCATIONS, Access, Revocation, Revocations
from eonlog.service.accounts.token_uses import ACCOUNT_TOKENS, TOKEN_USES, TokenUses, Use, hash_of
from eonlog.service.acts import Acts, order_of
from eonlog.service.ids import id_from, new_id

ACCOUNT_RECORDS = TABLES["accounts"]
"""Hash: each account, by id."""
_NEW_NAMES = TABLES["new-names"]
"""Hash: by an account's id, the name that an operator's act is about to give it, since no log may hold a name."""
_ERASED_TOKENS = TABLES["erased-tokens"]
"""Hash: by a token's hash, why an operator erased its account. Only this can tell the token's holder why."""
ACCOUNTS_VERSION = ACCOUNTS.key("version")
"""String: changes whenever an existing record does, unless it only gains a token. Processes then drop their caches."""

MOST_TOKENS = 20

_TRUSTED_FOR_MS = 1000
"""How long a process believes what it has read of tokens and names, before it asks whether any has changed."""
_MOST_REMEMBERED = 50_000


class Role(StrEnum):
    PLAYER = "player"
    OPERATOR = "operator"
    AUDITOR = "auditor"
    SIGN_IN = "sign-in"
    """The role of a trusted backend. No reply of the API shows it, since such a token cannot ask for its account."""


@dataclass(frozen=True)
class Account:
    id: str
    role: Role
    name: str
    created_at: int
    token_hash: str
    """The hash of the account's first token, or of the one that replaced all others. Empty once that has been ended."""
    next_token_hash: str | None = None
    """A replacement that has not been used yet. Until it is, the old token works, so a lost reply locks nobody out."""
    webhook: dict[str, Any] | None = None
    suspended: bool = False
    recovery_hash: str | None = None
    is_recovering: bool = False
    """The replacement token came from the recovery code, which its first use spends."""
    muted: list[str] = field(default_factory=list)
    packs: list[str] = field(default_factory=list)
    """The private packs that an operator lets the account use, each as `GAME/NAME`."""
    suspension: dict[str, Any] | None = None
    """A suspension's `reason`, and its time `at`. None for one of release 1.1, whose reason was written for staff."""
    last_act: tuple[int, int] = (0, 0)
    """The time and `seq` of the newest operators' act on it, so that none is applied twice, or after a later one."""
    other_token_hashes: tuple[str, ...] = ()
    """The hashes of the tokens that were added for further devices, oldest first."""
    identities: list[Identity] = field(default_factory=list)
    caller_hash: str | None = field(default=None, compare=False)
    """The hash of the token by which this request found the account. It is not stored."""

    def require_good_standing(self) -> None:
        if self.suspended:
            why = f" The reason given: {self.suspension['reason']}" if self.suspension else ""
            raise Forbidden(
                f"An operator has suspended this account. It can read, leave, resign and erase itself.{why}"
            )

    def without_ways_in(self) -> "Account":
        """The account without what a thief of its token could have left behind.

        Its recovery code, webhook and other tokens go, and its identities must be confirmed again.
        """
        lapsed = [replace(each, confirmed=False) for each in self.identities]
        return replace(
            self, recovery_hash=None, is_recovering=False, webhook=None, other_token_hashes=(), identities=lapsed
        )

    def identity(self, key: str) -> Identity | None:
        return next((each for each in self.identities if each.key == key), None)

    def without_token(self, token_hash: str) -> "Account":
        """The account without this token.

        Ending the main token also ends a pending replacement, unless from a recovery code.
        """
        if token_hash != self.token_hash:
            return replace(self, other_token_hashes=tuple(x for x in self.other_token_hashes if x != token_hash))
        return replace(self, token_hash="", next_token_hash=self.next_token_hash if self.is_recovering else None)

    @property
    def device_hashes(self) -> list[str]:
        """The hashes of the tokens that work now."""
        return [each for each in (self.token_hash, *self.other_token_hashes) if each]

    @property
    def token_hashes(self) -> set[str]:
        return {each for each in (*self.device_hashes, self.next_token_hash) if each}

    @property
    def access(self) -> Access:
        webhook_hash = hash_of(self.webhook["secret"]) if self.webhook else None
        codes = self.token_hash, self.next_token_hash, self.recovery_hash, self.is_recovering
        standing = self.suspended, webhook_hash, tuple(self.packs), self.suspension
        links = {each.id: each.confirmed for each in self.identities}
        return Access(*codes, *standing, self.other_token_hashes, links)

    def with_only(self, access: Access) -> "Account":
        """The account with the tokens and standing that `access` records.

        Webhooks, identities and packs are only taken away, never added: `access` has no URL or subject, and a pack may
        be missing.
        """
        return replace(
            self,
            token_hash=access.token_hash,
            next_token_hash=access.next_token_hash,
            other_token_hashes=access.other_token_hashes,
            recovery_hash=access.recovery_hash,
            is_recovering=access.is_recovering,
            suspended=access.suspended,
            suspension=access.suspension,
            webhook=self.webhook if self.access.webhook_hash == access.webhook_hash else None,
            packs=[pack for pack in self.packs if pack in access.packs],
            identities=[replace(x, confirmed=access.links[x.id]) for x in self.identities if x.id in access.links],
        )


def is_staff_id(account_id: str | None) -> bool:
    """Whether an id is not a player's. An id begins with its role's first letter."""
    return account_id is not None and account_id[0] != Role.PLAYER[0]


def new_token(secret: bytes | None = None) -> tuple[str, str]:
    """A new token, and its hash."""
    token = f"eon_{urlsafe_b64encode(secret or secrets.token_bytes(32)).decode().rstrip('=')}"
    return token, hash_of(token)


def id_of_token(token_hash: str) -> str:
    return id_from("d", token_hash)


class Accounts:
    def __init__(self, redis: Redis, acts: Acts, revocations: Revocations, now: Callable[[], int]) -> None:
        self._redis = redis
        self._acts = acts
        self._revocations = revocations
        self._now = now
        self.uses = TokenUses(redis, now)
        self._by_token: dict[str, Account] = {}
        self._by_id: dict[str, Account | None] = {}
        self._players = ParsedTable(redis, ACCOUNT_RECORDS, self._read_players)
        self._generation = 0
        self._checked_at = 0
        self._is_checking = False
        self._version: bytes | None = None
        acts.on("account_made", self._make)
        acts.on("account_changed", self._apply_change)
        acts.on("account_revoked", lambda effect, _: self.erase(effect["account"]))

    def create(self, role: Role, name: str) -> tuple[Account, str]:
        if role is not Role.PLAYER:
            return self._acts.with_secret(["token", role, name], partial(self._create_staff, role, name))
        token, token_hash = new_token()
        account = self.add_player(name, token_hash, ())
        return (account, token) if account else self.create(role, name)

    def _create_staff(self, role: Role, name: str, secret: bytes) -> tuple[Account, str]:
        token, token_hash = new_token(secret)
        account = Account(id_from(role[0], token_hash), role, name, self._now(), token_hash)

        def decide() -> list[Act]:
            if self.has_existed(account.id):
                return []
            self.hold_name(account.id, name)
            data = {"account": account.id, "role": role.value}
            return [Act("token_created", data, [{"type": "account_made", **data, "token_hash": token_hash}])]

        self._acts.perform(decide)
        return self.get(account.id) or account, token

    def hold_name(self, account_id: str, name: str) -> None:
        """Store the name that an act is about to give an account, since the act's log entry may not hold it."""
        write_all(self._redis, [("HSET", _NEW_NAMES, account_id, name)])

    def has_existed(self, account_id: str) -> bool:
        return any(self._redis.hexists(table, account_id) for table in (ACCOUNT_RECORDS, REVOCATIONS))

    def _make(self, effect: dict[str, Any], event: Event) -> None:
        account_id, role = effect["account"], Role(effect["role"])
        name = (self._redis.hget(_NEW_NAMES, account_id) or role.encode()).decode()
        unless_revoked: list[Command] = [("EXPECT", REVOCATIONS, account_id, ""), ("HDEL", _NEW_NAMES, account_id)]
        self._write(
            account_id, None, Account(account_id, role, name, event["at"], effect["token_hash"]), unless_revoked
        )

    def _apply_change(self, effect: dict[str, Any], event: Event) -> None:
        account_id, fields = effect["account"], effect["fields"] | {"last_act": order_of(event)}
        while (row := self._redis.hget(ACCOUNT_RECORDS, account_id)) and (old := _parse(row)):
            if old.last_act >= fields["last_act"]:
                return
            if "suspended" in fields:
                reason = {"reason": event["data"]["reason"], "at": event["at"]}
                fields["suspension"] = reason if fields["suspended"] else None
            if "name" in fields:
                fields["name"] = (self._redis.hget(_NEW_NAMES, account_id) or old.name.encode()).decode()
            taken: list[Command] = [("HDEL", _NEW_NAMES, account_id)] if "name" in fields else []
            has_new_token = fields.keys() & {"token_hash", "next_token_hash"}
            self._write(account_id, row, replace(old.without_ways_in() if has_new_token else old, **fields), taken)

    def add_player(
        self, name: str, token_hash: str, along_with: Sequence[Command], *identities: Identity
    ) -> Account | None:
        """Create a player. None, and no write, if an `EXPECT` in `along_with` fails, or an identity is taken."""
        account = Account(new_id(Role.PLAYER[0]), Role.PLAYER, name, self._now(), token_hash, identities=[*identities])
        return account if self._write(account.id, None, account, along_with) else None

    def authenticate(self, token: str) -> Account | None:
        self.generation()
        if account := self._by_token.get(token):
            return account
        remembered, token_hash = self._by_token, hash_of(token)
        account_id = self._redis.hget(ACCOUNT_TOKENS, token_hash)
        account = self.get(account_id.decode()) if account_id else None
        if account and account.next_token_hash == token_hash:
            account = self.change(account.id, lambda old: _promoted(old, token_hash))
        if account is None or token_hash not in account.device_hashes:
            return None
        remembered[token] = account = replace(account, caller_hash=token_hash)
        return account

    def why_erased(self, token: str) -> str | None:
        reason = self._redis.hget(_ERASED_TOKENS, hash_of(token))
        return reason.decode() if reason else None

    def owner_of(self, token: str) -> str | None:
        account = self.authenticate(token)
        return account.id if account else None

    def get(self, account_id: str) -> Account | None:
        return _parse(self._redis.hget(ACCOUNT_RECORDS, account_id))

    def remembered(self, account_ids: Iterable[str]) -> dict[str, Account | None]:
        """Accounts by id, from a cache that may be up to a second old."""
        self.generation()
        known, wanted = self._by_id, list(account_ids)
        if missing := [each for each in wanted if each not in known]:
            known.update(zip(missing, map(_parse, self._redis.hmget(ACCOUNT_RECORDS, missing)), strict=True))
        return {each: known[each] for each in wanted}

    def names(self, account_ids: Iterable[str]) -> dict[str, str | None]:
        return {each: account.name if account else None for each, account in self.remembered(account_ids).items()}

    def has_muted(self, account_ids: Iterable[str], player: str | None) -> bool:
        """Whether any of these accounts has muted the player."""
        return any(account and player in account.muted for account in self.remembered(account_ids).values())

    def staff(self) -> Iterator[Account]:
        for role in (Role.OPERATOR, Role.AUDITOR, Role.SIGN_IN):
            yield from self.of_role(role)

    def staff_ids(self) -> set[str]:
        """The ids of all staff, even those whose record is damaged."""
        rows = self._redis.hscan_iter(ACCOUNT_RECORDS, match=f"[^{Role.PLAYER[0]}]_*", count=1000)
        return {account_id.decode() for account_id, _ in rows}

    def of_role(self, role: Role) -> Iterator[Account]:
        for _, row in self._redis.hscan_iter(ACCOUNT_RECORDS, match=f"{role[0]}_*", count=1000):
            yield msgspec.json.decode(row, type=Account)

    def find_players(self, name: str) -> list[Account]:
        """The players with that id, or with that text in their name in any case. Newest first."""
        wanted = _folded(name)
        return [each for folded, each in self._players.current() if wanted in folded or each.id == wanted]

    def _read_players(self) -> list[tuple[str, Account]]:
        found = {each.id: (_folded(each.name), each) for each in paced(self.of_role(Role.PLAYER))}
        return sorted(found.values(), key=lambda each: (each[1].created_at, each[1].id), reverse=True)

    def add_token(
        self, account_id: str, check: Callable[[Account], object] | None = None
    ) -> tuple[Account, str] | None:
        """Add a token for another device of a player. `check` sees the account as it is at the write, and may raise."""
        token, token_hash = new_token()

        def add(old: Account) -> Account:
            if check:
                check(old)
            for unused in list(self.uses.of(old.device_hashes))[: 1 - MOST_TOKENS]:
                old = old.without_token(unused)
            return replace(old, other_token_hashes=(*old.other_token_hashes, token_hash))

        # Count its making as a use, or the token could be dropped as the least recently used before its device has it.
        account = self.change(
            account_id, add, [("HSET", TOKEN_USES, token_hash, msgspec.json.encode(Use(self._now())))]
        )
        return (account, token) if account else None

    def add_own_token(self, caller: Account) -> str:
        if added := self.add_token(caller.id, partial(_still_current, caller)):
            return added[1]
        raise Unauthenticated("This account has been erased.")

    def tokens_of(self, account_id: str) -> dict[str, Use]:
        """The last use of each of an account's tokens, by hash, the most recent first."""
        account = self.get(account_id)
        return dict(reversed(self.uses.of(account.device_hashes).items())) if account else {}

    def end_token(self, caller: Account, token_id: str) -> None:
        def end(old: Account) -> Account:
            for token_hash in old.device_hashes:
                if id_of_token(token_hash) == token_id:
                    return old.without_token(token_hash)
            raise NotFound("Your account has no such token. It may have been ended already.")

        self.change_own(caller, end)

    def replace_token(self, caller: Account) -> tuple[Account, str]:
        if caller.role is not Role.PLAYER:
            return self._acts.with_secret(["replacement", caller.id], partial(self._replace_staff_token, caller))
        token, token_hash = new_token()
        hashes: dict[str, Any] = {"token_hash": caller.caller_hash or caller.token_hash, "next_token_hash": token_hash}
        return self.change_own(caller, lambda old: replace(old.without_ways_in(), **hashes)), token

    def _replace_staff_token(self, caller: Account, secret: bytes) -> tuple[Account, str]:
        token, token_hash = new_token(secret)

        def decide() -> list[Act]:
            if _still_current(caller, self.get(caller.id)).next_token_hash == token_hash:
                return []
            data = {"account": caller.id, "role": caller.role.value}
            return [Act("token_replaced", data, [changing(caller.id, next_token_hash=token_hash)])]

        self._acts.perform(decide)
        return self.get(caller.id) or caller, token

    def revoke(self, staff_id: str, effect_type: str = "account_revoked") -> bool:
        """Delete a staff account, by an act in the operators' log. False if there is no such account."""
        data = {"account": staff_id, "role": next(role.value for role in Role if role[0] == staff_id[0])}
        act = Act("token_revoked", data, [{"type": effect_type, "account": staff_id}])
        return bool(self._acts.perform(lambda: [act] if self._redis.hexists(ACCOUNT_RECORDS, staff_id) else []))

    def erase(self, account_id: str, along_with: Sequence[Command] = (), reason: str | None = None) -> bool:
        """Delete an account, with no entry in any log: for staff, use `revoke`.

        `reason` is told to whoever has its token.
        """
        while row := self._redis.hget(ACCOUNT_RECORDS, account_id):
            told: list[Command] = []
            if reason and (account := _parse_if_sound(row)):
                told = [("HSET", _ERASED_TOKENS, token_hash, reason) for token_hash in account.token_hashes]
            if self._write(account_id, row, None, [*along_with, *told]):
                return True
        return False

    def change_own(self, caller: Account, edit: Callable[[Account], Account]) -> Account:
        changed = self.change(caller.id, lambda old: edit(_still_current(caller, old)))
        return changed or _still_current(caller, None)

    def change(
        self, account_id: str, edit: Callable[[Account], Account], along_with: Sequence[Command] = ()
    ) -> Account | None:
        while row := self._redis.hget(ACCOUNT_RECORDS, account_id):
            account = edit(msgspec.json.decode(row, type=Account))
            if self._write(account_id, row, account, along_with):
                return account
        return None

    def reapply(self, account_id: str, access: Access) -> Account | None:
        """After a restore, give an account its last recorded `access`. Gives the old account, if this changes it."""
        while row := self._redis.hget(ACCOUNT_RECORDS, account_id):
            before = _parse_if_sound(row)
            if before is None or (account := before.with_only(access)) == before:
                break
            if self._write(account_id, row, account, is_recorded=True):
                return before
        return None

    def distrust(self) -> None:
        """Drop this process's cache of tokens and names."""
        self._by_token, self._by_id = {}, {}
        self._generation += 1

    def generation(self) -> int:
        """A number that changes whenever the cache of tokens and names is dropped. Other caches of names go by it."""
        now = self._now()
        age = now - self._checked_at
        # Ask Redis once half of the time is up, so that on a busy process one request waits for the answer and the
        # others go on.
        if 0 <= age < (_TRUSTED_FOR_MS if self._is_checking else _TRUSTED_FOR_MS // 2):
            return self._generation
        self._is_checking = True
        try:
            version = self._redis.get(ACCOUNTS_VERSION)
        finally:
            self._is_checking = False
        if version != self._version or len(self._by_token) + len(self._by_id) > _MOST_REMEMBERED:
            self._version = version
            self.distrust()
        self._checked_at = now
        return self._generation

    def _write(
        self,
        account_id: str,
        row: bytes | None,
        account: Account | None,
        along_with: Sequence[Command] = (),
        *,
        is_recorded: bool = False,
    ) -> bool:
        """Replace an account's record and its tokens together. False if the stored record is no longer `row`."""
        before, access = _parse_if_sound(row), account.access if account else None
        revokes = row and not is_recorded and (before is None or before.access != access)
        old, new = before.token_hashes if before else set(), account.token_hashes if account else set()
        commands: list[Command] = [
            *along_with,
            *([] if account else [("HDEL", _NEW_NAMES, account_id)]),
            ("HSET", ACCOUNT_RECORDS, account_id, _row_of(account))
            if account
            else ("HDEL", ACCOUNT_RECORDS, account_id),
            *(("HSET", ACCOUNT_TOKENS, token_hash, account_id) for token_hash in new - old),
            *(("HDEL", key, token_hash) for token_hash in old - new for key in (ACCOUNT_TOKENS, TOKEN_USES)),
            *indexing(account_id, before.identities if before else [], account.identities if account else []),
        ]
        # No process remembers a token as unknown, so a sign-in need not make them all read everything again.
        outdates = before and not _only_gains_a_token(before, account)
        if revokes:
            commands += self._revocations.recording(Revocation(account_id, gone=not account, access=access))
        if outdates:
            commands.append(("SET", ACCOUNTS_VERSION, secrets.token_hex(8)))
        if old - new:
            commands.append(("PUBLISH", ACCOUNTS_CHANNEL, account_id))
        written = write_if(self._redis, ACCOUNT_RECORDS, account_id, row or "", commands)
        if outdates:
            self.distrust()
        if written and revokes:
            self._revocations.file_new()
        return written


def changing(account_id: str, **fields: Any) -> dict[str, Any]:
    """The effect of an act that changes an account. Give a `name` as None: the real one comes from `hold_name`."""
    return {"type": "account_changed", "account": account_id, "fields": fields}


def _still_current(caller: Account, stored: Account | None) -> Account:
    """The stored account.

    Raises if the caller's token has stopped working since it was checked, so a thief gets no last word.
    """
    if stored is None or (caller.caller_hash or caller.token_hash) not in stored.device_hashes:
        raise Unauthenticated("That token has just been replaced or revoked.")
    return stored


def _only_gains_a_token(before: Account, after: Account | None) -> bool:
    return (
        after is not None
        and before != after
        and before == replace(after, other_token_hashes=after.other_token_hashes[:-1])
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _row_of(account: Account) -> bytes:
    return orjson.dumps({name: value for name, value in asdict(account).items() if name != "caller_hash"})


def _parse(row: bytes | None) -> Account | None:
    return msgspec.json.decode(row, type=Account) if row else None


def _parse_if_sound(row: bytes | None) -> Account | None:
    with suppress(msgspec.DecodeError):
        return _parse(row)
    return None


def _promoted(account: Account, token_hash: str) -> Account:
    if account.next_token_hash != token_hash:
        return account
    return replace(account.without_ways_in(), token_hash=token_hash, next_token_hash=None)
