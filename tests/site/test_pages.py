"""Every page of the built book, as a reader with no kernel and no network meets it."""

from urllib.parse import unquote, urldefrag

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from project import ROOT, pages

HTML = ROOT / "_build" / "html"
every_page = pytest.mark.parametrize("name", pages())

# For each label in a picture: its height on the screen, and its contrast with the
# figure's background, and whether the picture's edge cuts it.
LABELS = """() => [...document.querySelectorAll(".lsq-picture text")].map((text) => {
  const light = (css) => {
    const [r, g, b] = css.match(/[\\d.]+/g).map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const style = getComputedStyle(text), svg = text.closest("svg");
  const box = text.getBoundingClientRect(), edge = svg.getBoundingClientRect();
  const ratio = light(style.fill) / light(getComputedStyle(svg.closest("figure")).backgroundColor);
  return {
    text: text.textContent,
    size: parseFloat(style.fontSize) * svg.getScreenCTM().a,
    contrast: Math.max(ratio, 1 / ratio),
    cut: Math.max(edge.left - box.left, box.right - edge.right, edge.top - box.top,
                  box.bottom - edge.bottom) > 1,
  };
})"""

# Whatever sticks out of the text column, unless a box around it scrolls.
OVERFLOWING = """() => {
  const article = document.querySelector(".bd-article");
  const edge = article.getBoundingClientRect().right + 12;
  const scrolls = (e) => e !== article &&
    (/auto|scroll/.test(getComputedStyle(e).overflowX) || scrolls(e.parentElement));
  return [...article.querySelectorAll("p, pre, table, svg, mjx-math, code, dt, .lsq-controls")]
    .filter((e) => e.getBoundingClientRect().right > edge && !scrolls(e))
    .map((e) => e.textContent.slice(0, 60) || e.parentElement.textContent.slice(0, 60));
}"""


def picture(figure):
    expect(figure.locator(".lsq-stage")).not_to_have_attribute("aria-busy", "true")
    return figure.locator(".lsq-picture").inner_html()


@every_page
def test_mathematics_is_typeset_and_nothing_goes_wrong(visit, site, name):
    page = visit(f"{site}/{name}.html")
    expect(page.locator(".math:not(:has(mjx-container))")).to_have_count(0)
    expect(page.locator("mjx-merror, mjx-mtext[style*='red']")).to_have_count(0)
    prose = page.evaluate("""() => {
      const copy = document.querySelector(".bd-article").cloneNode(true);
      copy.querySelectorAll("pre, code, mjx-container").forEach((e) => e.remove());
      return copy.textContent;
    }""")
    assert not [mark for mark in ("$", ":::", "\\") if mark in prose]
    assert page.problems == []


@every_page
def test_each_control_changes_its_figure(visit, site, name):
    page = visit(f"{site}/{name}.html")
    source = next(ROOT.glob(f"{name}.*")).read_text(encoding="utf-8")
    assert page.locator(".lsq-figure").count() == source.count("@figure(")
    for figure in page.locator(".lsq-figure").all():
        assert len(figure.get_by_role("img").get_attribute("aria-label")) > 40
        for slider in figure.get_by_role("slider").all():
            before, start = picture(figure), slider.input_value()
            slider.press("ArrowRight" if start == "0" else "ArrowLeft")
            assert picture(figure) != before
            slider.press("ArrowLeft" if start == "0" else "ArrowRight")
            assert picture(figure) == before
        for group in figure.get_by_role("radiogroup").all():
            seen = set()
            for option in group.get_by_role("radio").all():
                option.check()
                seen.add(picture(figure))
            assert len(seen) == group.get_by_role("radio").count()
    assert page.problems == []


@every_page
@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("width", [375, 1280])
def test_legible_and_accessible(visit, site, name, theme, width):
    page = visit(f"{site}/{name}.html", width=width, theme=theme)
    expect(page.locator("html")).to_have_attribute("data-theme", theme)
    page.evaluate(
        "document.querySelectorAll('.solution .admonition-title').forEach((e) => e.click())"
    )
    page.wait_for_timeout(500)  # for the solutions to unfold
    assert page.evaluate(OVERFLOWING) == []
    labels = page.evaluate(LABELS)
    assert len(labels) >= page.locator(".lsq-figure").count()
    assert [
        x for x in labels if x["size"] < 10 or x["contrast"] < 4.5 or x["cut"]
    ] == []
    found = Axe().run(page, context=".bd-article").response["violations"]
    serious = [v for v in found if v["impact"] in ("serious", "critical")]
    assert [
        (v["id"], len(v["nodes"]), v["nodes"][0]["html"][:200]) for v in serious
    ] == []


@every_page
def test_links_lead_somewhere_and_the_page_is_light(name):
    path = HTML / f"{name}.html"
    assert path.stat().st_size < 1_000_000
    for tag in BeautifulSoup(path.read_bytes(), "html.parser").select("[href], [src]"):
        file, anchor = urldefrag(tag.get("href") or tag["src"])
        if "://" not in file and file:
            target = path.parent / unquote(file.split("?")[0])
            assert not anchor or f'id="{anchor}"' in target.read_text(encoding="utf-8")
            assert target.exists()


def test_search_finds_kantorovich(visit, site):
    page = visit(f"{site}/search.html?q=Kantorovich")
    expect(page.locator("#search-results")).to_contain_text("Matrix tools")
    assert page.problems == []


def test_controls_work_by_touch(visit, site):
    page = visit(f"{site}/book/siegel/02-many-unknowns.html", width=375, has_touch=True)
    figure = page.locator("#fig-offset")
    for control in figure.get_by_role("slider"), figure.get_by_role("radio").last:
        before = picture(figure)
        control.tap()
        assert picture(figure) != before


def test_the_menu_opens_on_a_phone(visit, site):
    page = visit(f"{site}/book/welcome.html", width=375)
    page.locator(".primary-toggle:visible").click()
    expect(page.get_by_role("link", name="Many unknowns")).to_be_in_viewport()


def test_the_book_works_as_local_files(visit):
    page = visit((HTML / "book" / "welcome.html").as_uri())
    expect(page.locator(".lsq-readout")).to_contain_text("54 of 60")
    page.get_by_role("slider", name="correlation α").press("Home")
    expect(page.locator(".lsq-readout")).to_contain_text("35 of 60")
    assert page.problems == []


def test_a_late_frame_never_overwrites_a_newer_one(visit, site):
    page = visit(f"{site}/book/welcome.html")
    held = []
    page.route("**/_frames/**/0.js", lambda route: held.append(route))
    slider, stage = page.get_by_role("slider"), page.locator(".lsq-stage")
    slider.press("Home")
    expect(stage).to_have_attribute("aria-busy", "true")
    slider.press("End")
    expect(stage).to_contain_text("58 of 60")
    with page.expect_request_finished(lambda request: request.url.endswith("/0.js")):
        held[0].continue_()
    page.wait_for_timeout(200)
    expect(stage).to_contain_text("58 of 60")


def test_a_frame_that_fails_to_load_says_so_and_is_tried_again(visit, site):
    page = visit(f"{site}/book/welcome.html")
    page.route("**/_frames/**/0.js", lambda route: route.abort())
    slider = page.get_by_role("slider")
    slider.press("Home")
    expect(page.locator(".lsq-problem")).to_contain_text("did not load")
    page.unroute("**/_frames/**/0.js")
    slider.press("End")
    slider.press("Home")
    expect(page.locator(".lsq-stage")).to_contain_text("35 of 60")
    expect(page.locator(".lsq-problem")).to_be_empty()


def test_a_solution_unfolds(visit, site):
    page = visit(f"{site}/book/siegel/01-a-line-and-its-residuals.html")
    solution = page.locator(".solution").first
    folded = solution.bounding_box()["height"]
    solution.locator(".admonition-title button").click()
    page.wait_for_timeout(500)
    assert solution.bounding_box()["height"] > 3 * folded
    expect(solution.locator(".cell_input")).to_be_visible()
