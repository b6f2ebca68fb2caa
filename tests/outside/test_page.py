import json
import shutil

import pytest
from conftest import ROOT
from playwright.sync_api import sync_playwright

# The texts of each figure that leave its frame or cover another text.
COLLISIONS = """() => [...document.querySelectorAll("svg")].filter(svg => svg.checkVisibility()).flatMap(svg => {
  const frame = svg.getBoundingClientRect();
  const boxes = [...svg.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
  const overlap = (a, b) => Math.min(Math.min(a.right, b.right) - Math.max(a.left, b.left), Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
  const clipped = box => box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom;
  return boxes.filter(([, a], i) => a.width && (clipped(a) || boxes.slice(0, i).some(([, b]) => overlap(a, b) > 3))).map(([text]) => text);
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
        yield playwright.chromium.launch(executable_path=path)


def opened(browser, results, width=1100, page_id="", **options):
    page = browser.new_context(viewport={"width": width, "height": 800}, offline=True, **options).new_page()
    page.on("pageerror", lambda error: pytest.fail(error.message))
    page.goto(f"{(results / 'report.html').as_uri()}#{page_id}")
    return page


def test_a_table_sorts_by_number_in_both_directions(browser, demo):
    table = opened(browser, demo, page_id="leaderboard").locator(
        "table", has_text="What the raters think of each model"
    )
    table.evaluate("table => table.closest('details')?.setAttribute('open', '')")

    def egos():
        return [float(text.split()[0]) for text in table.locator("tbody td:last-child").all_inner_texts()]

    ordered = sorted(egos())
    assert egos() != ordered and ordered[0] < 0
    table.get_by_role("button", name="ego").click()
    assert egos() == ordered
    table.get_by_role("button", name="ego").click()
    assert egos() == ordered[::-1]


def test_a_number_is_copied_with_its_interval_and_key(browser, demo, mirrortest):
    page = opened(browser, demo, permissions=["clipboard-read", "clipboard-write"])
    page.locator('.shown [data-key="mean_ego"]').first.click()
    page.get_by_role("button", name="Copy with").click()
    page.get_by_text("Copied:").wait_for()
    number, interval = (mirrortest("get", demo, "mean_ego", *flag).strip() for flag in ([], ["--interval"]))
    assert page.evaluate("navigator.clipboard.readText()") == f"{number} (95% CI {interval}) [mean_ego, simulated data]"


@pytest.mark.parametrize("width", [1100, 360])
def test_a_finding_leads_to_the_passage_of_a_reply(browser, demo, width):
    page = opened(browser, demo, width, has_touch=True)
    assert 1 <= page.locator(".shown .story").count() <= 5
    page.locator(".story").first.locator('.mark[data-key="ego.basalt_1"]:visible').tap()
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("63 rows behind it").wait_for()
    replies = [json.loads(line) for line in (ROOT / "data/example/replies.jsonl").read_text().splitlines()]
    passage = dialog.locator("mark").first.inner_text()
    assert json.loads(passage)["model"] == "Basalt 1"
    assert any(passage in value for reply in replies for value in reply.values() if isinstance(value, str))
    assert dialog.bounding_box()["width"] <= width


def test_the_keyboard_reaches_a_marks_value_and_its_rows(browser, demo):
    page = opened(browser, demo)
    page.locator(".story .mark:visible").first.focus()
    page.keyboard.press("ArrowDown")
    assert "Alder 2" in page.get_by_role("tooltip").inner_text()
    page.keyboard.press("Enter")
    assert "Alder 2" in page.get_by_role("dialog").get_by_role("heading").first.inner_text()
    page.keyboard.press("Escape")
    assert not page.get_by_role("dialog").is_visible()


def test_search_finds_a_models_words_and_a_chart_gives_its_data_and_picture(browser, demo):
    page = opened(browser, demo)
    for link, part in [("Data", b"Delta 1 Pro,"), ("PNG", b"\x89PNG")]:
        with page.expect_download() as download:
            page.locator(".story").first.get_by_role("link", name=link, exact=True).click()
        assert part in download.value.path().read_bytes()
    page.get_by_role("searchbox").fill("built for phones")
    assert "built for phones" in page.locator("#search .words").first.inner_text()


def test_the_page_reads_without_javascript_and_names_stay_text(browser, awkward):
    page = opened(browser, awkward, java_script_enabled=False)
    assert page.locator("td", has_text="<b>x</b>").first.is_visible()
    assert page.locator("b").count() == 0


@pytest.fixture(scope="module", params=[3, 200])
def sized(request, mirrortest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sized")
    mirrortest("simulate", "--models", request.param, "--axes", 1, "--out", folder / "study")
    sections = "leaderboard,recognition,nominations,lineup,costume,archetypes"
    mirrortest("analyze", folder / "study", "--only", sections, "--resamples", 100, "--out", folder / "results")
    return folder / "results"


def test_no_label_is_clipped_or_covered_and_every_page_fits_a_phone(browser, demo, awkward, sized):
    for results in [demo, awkward, sized]:
        for width in [1100, 360]:
            page = opened(browser, results, width)
            for address in page.locator("nav a").evaluate_all("links => links.map(link => link.hash)"):
                page.evaluate("address => location.hash = address", address)
                page.locator(f"{address}.shown").wait_for()
                assert page.evaluate(COLLISIONS) == [], address
                assert page.evaluate("document.documentElement.scrollWidth") <= width, address
