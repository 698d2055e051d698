"""Print the built book as one PDF. Usage: python make_pdf.py HTML_FOLDER BOOK.pdf

The pages are joined into one document, which Chromium prints twice: once to learn
where each chapter begins, and again with those numbers in the contents.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from html import escape
from io import BytesIO
from pathlib import Path
from urllib.parse import urldefrag

from bs4 import BeautifulSoup, Tag
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

FOOTER = (
    '<div style="width:100%;text-align:center;font:9pt serif">'
    '<span class="pageNumber"></span></div>'
)
NUMBER = """(pages) => document.querySelectorAll(".book-contents a").forEach((link) => {
  link.lastChild.textContent = pages[link.hash.slice(1)];
})"""


def read(path: Path) -> BeautifulSoup:
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def contents(first: Path) -> Iterator[Path | str]:
    """Yield the pages in reading order, and the title of each part before its pages."""
    yield first
    for entry in read(first).select(
        ".bd-docs-nav .caption, .bd-docs-nav .toctree-l1 > a"
    ):
        if entry.name != "a":
            yield entry.get_text(strip=True)
        elif entry["href"] != "#":
            yield (first.parent / str(entry["href"])).resolve()


def article(path: Path) -> Tag:
    """Return a page's text, with its anchors renamed so that pages can be joined."""
    body = read(path).select("article.bd-article")[0]
    for unwanted in body.select("details.hide, a.headerlink, .toctree-wrapper"):
        unwanted.decompose()
    for download in body.select("a.download"):
        download.unwrap()
    for tag in body.select("[id]:not(svg *, #proof)"):
        tag["id"] = f"{path.stem}-{tag['id']}"
    for link in body.select("a[href]:not([href*='://'])"):
        page, anchor = urldefrag(str(link["href"]))
        link["href"] = f"#{Path(page).stem or path.stem}-{anchor or 'start'}"
    body["id"] = f"{path.stem}-start"
    return body


def joined(html: Path) -> str:
    first = html / "book" / "welcome.html"
    head, entries, articles = read(first), [], []
    for item in contents(first):
        if isinstance(item, str):
            entries.append(f"<p>{escape(item)}</p>")
            continue
        articles.append(article(item))
        title = "Welcome" if item == first else articles[-1].select("h1")[0].get_text()
        link = f"<span>{escape(title)}</span><span>0</span>"
        entries.append(f'<a href="#{item.stem}-start">{link}</a>')
    name = escape(articles[0].select("h1")[0].get_text())
    assets = head.select(
        "link[rel=stylesheet], script[src*=mathjax], script[src*=math-layout]"
    )
    assets[:0] = [tag for tag in head.select("script") if "window.MathJax" in tag.text]
    css = Path(__file__).with_name("print.css").read_text(encoding="utf-8")
    return (
        f'<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">'
        f"<title>{name}</title>{''.join(map(str, assets))}"
        f'<style>{css}</style><body class="bd-content">'
        f'<header class="cover"><img src="../_static/mark.svg" alt=""><p>{name}</p>'
        "<small>Text and figures: CC BY 4.0. Code: MIT License.</small></header>"
        f'<nav class="book-contents bd-article"><h1>Contents</h1>{"".join(entries)}</nav>'
        + "".join(map(str, articles))
    )


def main(html: Path, pdf: Path) -> None:
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not program:
        sys.exit("Install Chromium, or set CHROMIUM to the path of a Chrome.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_default_timeout(300_000)
        page.set_viewport_size({"width": 680, "height": 1000})  # A4 less its margins
        page.emulate_media(media="print")
        # Served at the first page's address, so that its relative links hold.
        address, text = (html / "book" / "welcome.html").as_uri(), joined(html)
        page.route(
            address, lambda route: route.fulfill(body=text, content_type="text/html")
        )
        page.goto(address)
        page.evaluate(
            "MathJax.startup.promise.then(() => document.fonts.ready).then(() => 0)"
        )

        def printed() -> bytes:
            return page.pdf(
                prefer_css_page_size=True,
                print_background=True,
                display_header_footer=True,
                header_template="<span></span>",
                footer_template=FOOTER,
                outline=True,
                tagged=True,
            )

        draft = PdfReader(BytesIO(printed()))
        starts = {
            name.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
            for name, place in draft.named_destinations.items()
            if name.endswith("-start")
        }
        page.evaluate(NUMBER, starts)
        pdf.write_bytes(printed())
    print(f"Wrote {pdf}: {len(draft.pages)} pages.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(name).resolve() for name in sys.argv[1:]))
