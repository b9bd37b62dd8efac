"""After a restore, takes away again all that is known to have been taken away since."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from eonlog.events.store.operators_log import OperatorsLog
from eonlog.service.accounts.invitations import Invitations
from eonlog.service.accounts.records import Accounts, Role
from eonlog.service.accounts.revocation_file import RevocationFile
from eonlog.service.accounts.revocations import FOLDER, Newest, Revocations
from eonlog.service.admin.erasure import Erasure
from eonlog.service.club.moderation.title_removals import TitleRemovals


@dataclass
class Reapplied:
    """Each number counts what the restore would otherwise have brought back."""

    erased: int = 0
    suspended: int = 0
    accounts_changed: int = 0
    """Accounts changed in their tokens, recovery code, webhook, packs or standing."""
    staff_tokens: int = 0
    invitations: int = 0
    titles: int = 0
    ended_all_staff_tokens: bool = False
    """All staff tokens and invitations were ended, since some revocations may not have been found."""

    def sentences(self) -> list[str]:
        counts = (
            f"Accounts erased again: {self.erased}. Brought up to date: {self.accounts_changed} "
            f"({self.suspended} suspended). Staff tokens ended: {self.staff_tokens}. "
            f"Invitations ended: {self.invitations}. Titles removed again: {self.titles}."
        )
        if not self.ended_all_staff_tokens:
            return [counts, "Every revocation since the backup is known, so all other tokens keep working."]
        return [
            counts,
            "This data folder has no whole record of what was revoked since the backup, so every operator's, "
            "auditor's and backend's token and every invitation has been ended.",
            "Make a new token with `eonlog token create --role operator`. Then repeat any erasure, suspension, "
            "removal of a title or change of a player's token that came after the backup.",
        ]


@dataclass(frozen=True)
class Reapplier:
    revocations: Revocations
    beside_keyring: RevocationFile
    accounts: Accounts
    invitations: Invitations
    erasure: Erasure
    title_removals: TitleRemovals
    operators_log: OperatorsLog

    def apply(self, from_backup: Iterable[tuple[bytes, bytes]], *, backup_at: int, is_final: bool) -> Reapplied:
        """Apply all known revocations. `from_backup` has those of all cuts, however late. It is safe to repeat."""
        known = Newest(row for _, row in from_backup)
        done = Reapplied(ended_all_staff_tokens=not (is_final or self._has_all_since(known)))
        known.add(self.revocations.stored().values())
        for file in (self.revocations.file, self.beside_keyring):
            known.add(Newest(file.lines()).values())
        self.revocations.take_over(known)
        done.titles = self.title_removals.reapply(known)
        self._apply_to_accounts(known, done)
        done.invitations = self.invitations.reapply(known, end_all=done.ended_all_staff_tokens)
        for account_id in self.accounts.staff_ids():
            if done.ended_all_staff_tokens or (account_id in known and known[account_id].gone):
                done.staff_tokens += self.accounts.revoke(account_id)
        self.operators_log.note("revocations_reapplied", {"backup_at": backup_at, **asdict(done)})
        return done

    def _has_all_since(self, backed_up: Newest) -> bool:
        """Whether this data folder has every revocation since the backup.

        The backup must name the folder's seal, and the folder's file must lack nothing that the backup has.
        """
        file, folder = self.revocations.file, backed_up.get(FOLDER)
        if not (folder and folder.seal and folder.seal == file.seal()):
            return False
        filed = Newest(file.lines())
        return not (backed_up.is_damaged or filed.is_damaged or filed.lacks(backed_up))

    def _apply_to_accounts(self, known: Newest, done: Reapplied) -> None:
        for record in known.values():
            if record.access and (before := self.accounts.reapply(record.id, record.access)):
                done.accounts_changed += 1
                done.suspended += record.access.suspended and not before.suspended
            elif record.gone and record.id.startswith(f"{Role.PLAYER[0]}_"):
                done.erased += self.erasure.repeat(record.id)
