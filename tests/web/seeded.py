"""Servers and browsers that deal by the name of the running test, so that a failure repeats. DEAL=TEXT deals anew.

A deal follows from the match's id, its seed and the players' entropy. Only their source is replaced here, so the logs
still verify. Run as a program, this file is the `eonlog` command with that change.
"""

import os
import secrets
import sqlite3
import sys
from contextlib import closing
from hashlib import sha256

from eonlog.service.ids import id_from

# The page's other random texts are keys against doubled requests, and must stay unique.
FIXED_ENTROPY = """{
  const draw = crypto.getRandomValues.bind(crypto);
  crypto.getRandomValues = (bytes) => (new Error().stack.includes("takeSeat") ? bytes.fill(7) : draw(bytes));
}"""


class Dealer:
    """Numbers the matches of each test. It is a file, since a server has several processes."""

    def __init__(self, path):
        self.path = path
        self.command = (sys.executable, __file__, str(path))

    def begin(self, test):
        self._ask("CREATE TABLE IF NOT EXISTS ids (request UNIQUE, test)")
        self._ask("CREATE TABLE IF NOT EXISTS tests (name)")
        self._ask("INSERT INTO tests VALUES (?)", f"{test} {os.environ.get('DEAL', '')}")

    def id_from(self, prefix, request):
        self._ask("INSERT OR IGNORE INTO ids SELECT ?, name FROM tests ORDER BY rowid DESC LIMIT 1", request)
        row, test = self._ask("SELECT rowid, test FROM ids WHERE request = ?", request)
        (number,) = self._ask("SELECT count(*) FROM ids WHERE test = ? AND rowid < ?", test, row)
        return id_from(prefix, f"{test} {number}")

    def new_id(self, prefix):
        return self.id_from(prefix, secrets.token_hex())

    def _ask(self, query, *values):
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = OFF")
            return database.execute(query, values).fetchone()


def main():
    from eonlog.cli import main
    from eonlog.service.club.seeks import matchmaker
    from eonlog.service.club.tournaments import commands as tournaments
    from eonlog.service.matches import commands
    from eonlog.service.matches.writer import MatchWriter

    dealer, create = Dealer(sys.argv.pop(1)), MatchWriter.create
    commands.id_from = tournaments.id_from = dealer.id_from
    commands.new_id = tournaments.new_id = matchmaker.new_id = dealer.new_id
    MatchWriter.create = lambda self, new, id, seed: create(self, new, id, sha256(id.encode()).digest())
    main(prog_name="eonlog")


if __name__ == "__main__":
    main()
