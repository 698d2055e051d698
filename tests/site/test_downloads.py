"""The site offers the students' notebooks, and nothing that goes with their sources."""

import pytest
from answers import SOURCES, leaks
from bs4 import BeautifulSoup
from project import ROOT

HTML = ROOT / "_build" / "html"


def test_every_problem_set_can_be_downloaded(visit, site):
    page = visit(f"{site}/book/appendices/problem-sets.html")
    names = []
    for link in page.locator("a.download").all():
        with page.expect_download() as event:
            link.click()
        names.append(event.value.suggested_filename)
        assert "YOUR ANSWER HERE" in event.value.path().read_text(encoding="utf-8")
    assert sorted(names) == sorted(p.name for p in ROOT.glob("assignments/*/*.ipynb"))


@pytest.mark.skipif(not SOURCES, reason="a reader's tree has no solutions to look for")
def test_no_file_of_the_site_holds_a_solution():
    files = [p for p in HTML.rglob("*") if p.is_file() and "_frames" not in p.parts]
    assert {"_sources", "_downloads"} <= {p.relative_to(HTML).parts[0] for p in files}
    for path in files:
        text = path.read_text(encoding="utf-8", errors="ignore")
        if path.suffix == ".html":
            text = BeautifulSoup(text, "html.parser").get_text()
        assert leaks(text) == [], path
