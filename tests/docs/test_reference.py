from cogapp import Cog

from tests.docs.examples import ROOT


def test_the_generated_tables_are_those_of_the_code():
    pages = sorted(str(page) for page in (ROOT / "docs/reference").glob("*.md"))
    assert Cog().main(["cog", "--check", "--diff", *pages]) == 0, "Run `make docs`."
