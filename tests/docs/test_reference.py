import tomllib

from cogapp import Cog

from tests.docs.examples import ROOT


def test_the_generated_tables_are_those_of_the_code():
    pages = sorted(str(page) for page in (ROOT / "docs/reference").glob("*.md"))
    assert Cog().main(["cog", "--check", "--diff", *pages]) == 0, "Run `make docs`."


def pages_in(entry):
    if isinstance(entry, str):
        return [entry]
    return [page for each in (entry.values() if isinstance(entry, dict) else entry) for page in pages_in(each)]


def test_every_page_is_in_the_sites_navigation_once():
    listed = pages_in(tomllib.loads((ROOT / "zensical.toml").read_text())["project"]["nav"])
    pages = ["README.md", "CHANGELOG.md", *(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]
    assert sorted(listed) == sorted(pages), "Mend `nav` in zensical.toml."
