import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import html5lib
import pytest
from hostile import HARMLESS, MAIN, Output, feed, run, strings
from playwright.sync_api import Page, Route, expect, sync_playwright
from support import LIBRARIES, example, examples, refusal, save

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
LAYOUT = """
page "t"
section "s" tint
  button "Go" /
  text "after a button"
  faq "Why?" "Because."
  text "after a question"
  note "shaded"
  code "shaded"
  table "t" "a"
    row "1"
  stat "1" "alone"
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
    for number, html in enumerate(filter(None, example("page", name).values())):
        parse(html)
        show(tab, html)
        for width, scheme in [(1280, "light"), (320, "dark")]:
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(color_scheme=scheme)
            tab.screenshot(path=TOOLS / "screenshots" / f"{name}-{number}-{width}.png", full_page=True)
            assert violations(tab) == []
            assert tab.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [375, 1280])
def test_long_words_never_scroll_the_page(tab: Page, width: int) -> None:
    tab.set_viewport_size({"width": width, "height": 800})
    show(tab, run("page", EVERY_TEXT.replace("TEXT", f'"{"W" * 150}"'))[MAIN])
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [375, 1280])
def test_gaps_shading_and_a_lone_stat(tab: Page, width: int) -> None:
    tab.set_viewport_size({"width": width, "height": 800})
    show(tab, run("page", LAYOUT)[MAIN])

    def box(selector: str) -> dict:
        return tab.locator(selector).bounding_box()

    def shade(selector: str) -> str:
        return tab.locator(selector).evaluate("it => getComputedStyle(it).backgroundColor")

    for above in [".actions", "details"]:
        assert box(f"{above} + p")["y"] - box(above)["y"] - box(above)["height"] >= 16
    assert shade(".tint") not in [shade(".note"), shade("thead"), shade("pre")]
    assert box(".stat")["x"] + box(".stat")["width"] / 2 == pytest.approx(width / 2, abs=1)


def test_every_link_of_a_site_arrives(tab: Page, tmp_path: Path) -> None:
    output = example("page", "site")
    assert output[MAIN] == ""
    pages = {path.as_uri(): parse(path.read_text()) for path in save(output, tmp_path)}
    assert len(pages) == 4
    for address, page in pages.items():
        for link in page.iter("a"):
            if not link.get("href").startswith(("tel:", "mailto:", "/orders")):
                file, _, anchor = urljoin(address, link.get("href")).partition("#")
                assert pages[file].find(f".//*[@id='{anchor or 'main'}']") is not None
    tab.unroute("**/*")
    tab.goto((tmp_path / "menu" / "allergens.html").as_uri())
    tab.get_by_role("link", name="Contact").click()
    expect(tab.locator("[aria-current=page]")).to_have_text("Contact")
    assert tab.title() == "Contact · Mill Lane Bakery"


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ('  text link "a" /nowhere', "the pages are /, /b"),
        ('  text link "a" ./b', "the pages are /, /b"),
        ('  text link "a" /#nowhere', "no section has that id"),
        ('  text link "a" #one', "no section has that id"),
        ('nav "n" /nowhere', "the pages are /, /b"),
        ('text "a"', "indent it"),
    ],
)
def test_a_fault_in_a_site_is_reported_at_its_line(last: str, words: str) -> None:
    message = refusal("page", f'site "s"\npage "A"\n  section "One"\n    text "a"\npage "B"\n  text "b"\n{last}')
    assert words in message
    assert ":7:" in message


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


@pytest.mark.parametrize(
    ("lang", "direction"),
    [("ar-EG", "rtl"), ("ckb", "rtl"), ("pa-Arab-PK", "rtl"), ("ar-Latn", None), ("arn", None), ("pa", None)],
)
def test_the_direction_follows_the_language_and_its_script(lang: str, direction: str | None) -> None:
    assert parse(run("page", f'page "t" lang={lang}')[MAIN]).get("dir") == direction


def test_a_link_to_the_top_needs_no_section() -> None:
    assert 'href="#top"' in run("page", 'page "t"\ntext link "Up" #top')[MAIN]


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
        ('hero "a"\nhero "b"\n  text "c"', "hero"),
        ('page "u"', "begin with `site"),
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
