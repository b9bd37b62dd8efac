"""Recovery codes: a player's way back into an account whose token is lost."""

import hmac
from dataclasses import dataclass, replace

from eonlog.referee.refusals import Unauthenticated
from eonlog.service.accounts import codes
from eonlog.service.accounts.records import Account, Accounts, Role, new_token
from eonlog.service.ids import ID_LETTERS

_PLAYER = f"{Role.PLAYER[0]}_"


@dataclass(frozen=True)
class Recovery:
    accounts: Accounts

    def issue(self, player: Account) -> str:
        """Make a recovery code. It replaces any earlier code, and any unused token that such a code gave."""
        code = codes.new_code(player.id.removeprefix(_PLAYER))  # The code begins with the id, so it needs no index.

        def keep(old: Account) -> Account:
            pending = None if old.is_recovering else old.next_token_hash
            return replace(old, recovery_hash=codes.hash_of(code), next_token_hash=pending, is_recovering=False)

        self.accounts.change_own(player, keep)
        return code

    def recover(self, code: str) -> tuple[Account, str]:
        """Trade a code for a new token.

        The code works until that token is first used, so a lost reply locks nobody out.
        """
        token, token_hash = new_token()
        unknown = Unauthenticated("That recovery code is unknown, replaced or spent. An operator can give a new token.")

        def trade(old: Account) -> Account:
            if not hmac.compare_digest(old.recovery_hash or "", codes.hash_of(code)):
                raise unknown
            old.require_good_standing()
            return replace(old, next_token_hash=token_hash, is_recovering=True, webhook=None)

        account = self.accounts.change(_PLAYER + codes.letters_of(code)[:ID_LETTERS], trade)
        if account is None:
            raise unknown
        return account, token
