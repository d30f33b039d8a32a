import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import html5lib
import pytest
from hostile import HARMLESS, MAIN, Output, feed, run, strings
from playwright.sync_api import Page, Route, sync_playwright
from support import LIBRARIES, example, examples, refusal

TOOLS = Path(os.environ["TOOLS"])
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SITE = "http://localhost"

EVERY_TEXT = """
page TEXT TEXT skip=TEXT optional=TEXT
nav TEXT
  link TEXT /
hero TEXT TEXT
  button TEXT /
  stat TEXT TEXT
section TEXT TEXT id=s
  text TEXT link TEXT / bold TEXT mono TEXT
  note TEXT
  image /a.png TEXT TEXT
  heading TEXT
  list TEXT
  code TEXT
  quote TEXT TEXT
  card TEXT TEXT
  plan TEXT TEXT / TEXT per=TEXT button=TEXT
  faq TEXT TEXT
  table TEXT TEXT TEXT
    row TEXT TEXT
  form / TEXT
    a hidden value=TEXT
    group TEXT
      b text TEXT hint=TEXT optional
      c select TEXT choices=TEXT
      d radio TEXT choices=TEXT hint=TEXT
      e checkbox TEXT
footer TEXT
"""
EVERY_URL = """
page "t"
nav "n" TEXT
  link "a" TEXT
  button "a" TEXT
section "s"
  text link "a" TEXT
  image TEXT ""
  card "a" "b" TEXT
  plan "a" "b" TEXT "c"
  form TEXT "Go"
    a text
"""


def parse(html: str):
    """Raises at the first parse error."""
    return html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(html)


@pytest.fixture(scope="module")
def tab() -> Iterator[Page]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()


def show(tab: Page, html: str) -> None:
    """Answers every request from here, so that none leaves the browser."""

    def answer(route: Route) -> None:
        path = urlsplit(route.request.url).path
        if path.startswith("/images/"):
            route.fulfill(path=LIBRARIES / "page" / "examples" / path[1:])
        else:
            route.fulfill(body=html, content_type="text/html")

    tab.unroute("**/*")
    tab.route("**/*", answer)
    tab.goto(SITE)
    tab.add_script_tag(path=TOOLS / "node_modules" / "axe-core" / "axe.min.js")


def violations(tab: Page) -> list[str]:
    return tab.evaluate("axe.run().then(r => r.violations.map(v => v.id + ': ' + v.nodes[0].html))")


@pytest.mark.parametrize("name", examples("page"))
def test_the_example_is_valid_accessible_and_fits(tab: Page, name: str) -> None:
    html = example("page", name)[MAIN]
    parse(html)
    show(tab, html)
    for width, scheme in [(1280, "light"), (320, "dark")]:
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        tab.screenshot(path=TOOLS / "screenshots" / f"{name}-{width}.png", full_page=True)
        assert violations(tab) == []
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("theme", ["blue", "teal", "green", "purple", "rose", "orange", "slate"])
def test_every_theme_has_enough_contrast(tab: Page, theme: str) -> None:
    script = f'page "t" theme={theme}\nsection "s" "lead" tint\n  link "Home" /\n  button "Go" /\n  card "a" "bc" /'
    show(tab, run("page", script)[MAIN])
    for scheme in ["light", "dark"]:
        tab.emulate_media(color_scheme=scheme)
        assert violations(tab) == []


def test_a_form_validates_and_submits(tab: Page) -> None:
    show(tab, example("page", "sign-in")[MAIN])
    assert not tab.evaluate("document.forms[0].checkValidity()")
    tab.get_by_label("Email").fill("a@example.com")
    tab.get_by_label("Password").fill("secret")
    with tab.expect_navigation() as navigation:
        tab.get_by_role("button", name="Sign in").click()
    assert navigation.value.request.post_data_json == {"email": "a@example.com", "password": "secret"}


def test_code_keeps_its_lines() -> None:
    html = run("page", 'page "t"\nsection "s"\n  code "if a:\\n\\n\\tb\\n      \\tc"')[MAIN]
    assert parse(html).find(".//code").text == "if a:\n\n\tb\n      \tc"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ('section "A"\n  text "a"\nsection "a"\n  text "a"', "add id="),
        ('section "s"\n  table "t" "a" "b"\n    row "1"', "1 cells"),
        ('form / "Go" method=get\n  p password', "password in the address"),
        ('form http://example.com "Go"\n  a text', "https://"),
        ('form / "Go"\n  a select', "needs choices"),
        ('form / "Go"\n  a text\n  a email', "declared twice"),
        ('form / "Go"\n  a text min=5 max=2', "above max="),
        ('hero "a"\nhero "b"\n  text "c"', "one hero"),
        ('hero " "', "not blank"),
    ],
)
def test_refusals(script: str, words: str) -> None:
    assert words in refusal("page", f'page "t"\n{script}')


def outline(html: str, text: str = HARMLESS) -> list:
    """Each element with its attributes and words, with `text` in place of the harmless one, and blanks ignored."""

    def words(content: str | None) -> str:
        return "".join((content or "").replace(HARMLESS, text).split())

    return [
        (element.tag, {key: words(value) for key, value in element.items()}, words(element.text), words(element.tail))
        for element in parse(html).iter()
    ]


def test_hostile_text_stays_text() -> None:
    def check(text: str, output: Output, harmless: Output) -> None:
        assert outline(output[MAIN]) == outline(harmless[MAIN], text)

    assert feed("page", EVERY_TEXT, check) > 60


def test_hostile_urls_keep_a_safe_scheme() -> None:
    def check(text: str, output: Output, _: Output) -> None:
        elements = parse(output[MAIN]).find("body").iter()
        urls = {element.get(key) for element in elements for key in ["href", "src", "action"]}
        assert urls == {text, "#main", None}
        assert urlsplit(text).scheme in ["", "https"]

    texts = [*strings(), *(f"/a{text}" for text in strings(mixes=0)), "data:text/html,a", " javascript:a"]
    assert feed("page", EVERY_URL, check, harmless="/a", texts=texts) > 20
