"""The page, in Chromium."""

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from support.findings import HOSTILE, long_run, mixed_run, refutation

from verifier.findings import Run, Standing
from verifier.reporting import render


@pytest.fixture(scope="module")
def browser(chromium, chromedriver):
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as driver:
        yield driver


@pytest.fixture
def visit(browser, tmp_path):
    def visit(run):
        page = tmp_path / "index.html"
        page.write_text(render(run, "html"), encoding="utf-8")
        browser.get(page.as_uri())

    return visit


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def shown(browser):
    return browser.execute_script(
        "return [...document.querySelectorAll('#results > *')].filter((row) => getComputedStyle(row).display != 'none')"
        ".map((row) => row.querySelector('.name').firstChild.data.trim())"
    )


def test_the_keyboard_searches_filters_and_opens_among_4000_results(browser, visit):
    visit(long_run(4000))
    assert len(shown(browser)) == 4000
    press(browser, "/", "3960")
    assert shown(browser) == ["wrong3960"]
    press(browser, Keys.BACKSPACE * 4, Keys.TAB, Keys.TAB, Keys.SPACE)
    assert shown(browser) == [f"wrong{at}" for at in range(0, 4000, 40)]
    assert browser.find_element("id", "shown").text == "100 of 4000 shown"
    wrong_cell = browser.find_element("css selector", "#result-0 .target td.wrong")
    assert not wrong_cell.is_displayed()
    press(browser, Keys.TAB, Keys.TAB, Keys.ENTER)  # past the menu of passes
    assert wrong_cell.is_displayed()


def test_users_text_stays_text_and_nothing_is_fetched(browser, visit):
    tags = "return [...document.querySelectorAll('*')].map((element) => element.tagName)"
    visit(mixed_run())
    harmless = browser.execute_script(tags)
    visit(mixed_run(HOSTILE))
    assert browser.execute_script(tags) == harmless
    assert shown(browser)[0].startswith(HOSTILE.partition("\n")[0])
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_page_follows_light_and_dark(browser, visit):
    visit(mixed_run())
    brightness = {}
    for scheme in ("dark", "light"):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})
        brightness[scheme] = browser.execute_script(
            "return +getComputedStyle(document.body).backgroundColor.match(/\\d+/)"
        )
    assert brightness["dark"] < 50 < 200 < brightness["light"]


def test_menus_filter_by_pass_standing_and_policy(browser, visit):
    findings = [refutation(name) for name in ("first", "second", "third")]
    for each, name, standing in zip(findings, ("cse", "cse", "sccp"), ("new", "known", "new"), strict=True):
        each.pass_name, each.standing, each.failing = name, Standing(standing), standing == "new"
    visit(Run("lit", findings=findings))

    def choose(menu, text):
        Select(browser.find_element("name", menu)).select_by_visible_text(text)
        return [name.split()[0] for name in shown(browser)]

    assert choose("pass", "cse") == ["first", "second"]
    assert choose("policy", "excused") == ["second"]
    assert choose("standing", "new") == []
