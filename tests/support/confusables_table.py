"""Writes the table of confusable characters again, from the ICU that is installed. It needs PyICU.

python tests/support/confusables_table.py > projections/matches/confusables/table.txt
"""

import sys

import icu

checker, nfd = icu.SpoofChecker(), icu.Normalizer2.getNFDInstance()
print(f"# Unicode {icu.UNICODE_VERSION}'s confusable characters (UTS #39), as ICU {icu.ICU_VERSION} gives them.")
print("# Copyright Unicode, Inc. See LICENSE.txt. Written by tests/support/confusables_table.py.")
print("# Each line is a character, and those that it can pass for.")
for letter in map(chr, [*range(0xD800), *range(0xE000, sys.maxunicode + 1)]):
    if nfd.isNormalized(letter) and (skeleton := checker.getSkeleton(0, letter)) not in ("", letter):
        print(*(f"{ord(each):04X}" for each in letter + skeleton))
