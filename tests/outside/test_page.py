import shutil

import pytest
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


def opened(browser, results, width=1100, **options):
    page = browser.new_context(viewport={"width": width, "height": 800}, offline=True, **options).new_page()
    page.goto((results / "report.html").as_uri())
    return page


def test_a_table_sorts_by_number_in_both_directions(browser, demo):
    table = opened(browser, demo).locator("table", has_text="what it thinks of itself")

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
    page.locator('[title="mean_ego"]').first.click()
    page.get_by_text("Copied:").wait_for()
    number, interval = (mirrortest("get", demo, "mean_ego", *flag).strip() for flag in ([], ["--interval"]))
    assert page.evaluate("navigator.clipboard.readText()") == f"{number} (95% CI {interval}) [mean_ego, simulated data]"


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


def test_no_label_is_clipped_or_covered_and_the_page_fits_a_phone(browser, demo, awkward, sized):
    for results in [demo, awkward, sized]:
        for width in [1100, 360]:
            page = opened(browser, results, width)
            assert page.evaluate(COLLISIONS) == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width
