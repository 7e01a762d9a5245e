import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import read_lines

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


def at(page, heading):
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "The page scrolls sideways."


def press(page, name):
    page.get_by_role("button", name=name).click()


def answer(page, label):
    page.get_by_label(f"Story {label}").check()
    press(page, "Next")


def test_a_person_on_a_phone_goes_from_consent_to_the_code(browser, serve, pairs):
    server = serve(
        *pairs, consent="<h1>Our terms</h1> & café {{ 7 * 7 }}\r\n\r\nhttps://example.org/" + "x" * 90
    )
    page = browser.new_page(**PHONE)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))

    page.goto(f"{server.url}?PROLIFIC_PID=5f3a&STUDY_ID=1&SESSION_ID=2")
    at(page, "Before you take part")
    assert page.url == server.url
    assert page.locator("p").first.inner_text() == "<h1>Our terms</h1> & café {{ 7 * 7 }}"
    press(page, "I do not agree")
    at(page, "You are not taking part")
    page.goto(server.url)
    press(page, "I agree to take part")
    at(page, "How it works")
    press(page, "Start")
    for number, label in enumerate(("One", "Two", "Two"), 1):
        at(page, f"Pair {number} of 3")
        text = page.locator("main").inner_text()
        for part in (
            "<b>blue</b> caps & {{ 7 * 7 }}",
            "<script>",
            "part: the <i>wait</i>.",
            "exactly as long",
        ):
            assert part in text
        press(page, "Next")  # With nothing chosen, the page stays.
        with page.expect_request(lambda request: request.method == "POST") as sent:
            answer(page, label)
        expect(page.get_by_role("heading", level=1)).not_to_have_text(f"Pair {number} of 3")
        saved = read_lines(server.run / "replies.jsonl")[number - 1]
        assert (saved["text"], saved["response_ms"]) == (label, int(sent.value.post_data_json["ms"]))
    at(page, "About you")
    page.get_by_role("group", name="How old are you?").get_by_label("Prefer not to say").check()
    page.get_by_label("Master's").check()
    press(page, "Finish")
    at(page, "Thank you")
    expect(page.get_by_text(server.code)).to_be_visible()

    (person,) = read_lines(server.run / "participants.jsonl")
    assert (person["age_band"], person["education"]) == (None, "Master's")
    assert not complaints and all(url.startswith(server.url) for url in requests)


def test_reload_back_two_tabs_and_a_restart_lose_nothing_and_count_nothing_twice(browser, serve, pairs):
    server = serve(*pairs)
    context = browser.new_context(java_script_enabled=False)
    page, tab = context.new_page(), context.new_page()
    page.goto(server.url)
    press(page, "I agree to take part")
    press(page, "Start")
    at(page, "Pair 1 of 3")
    tab.goto(page.url)

    page.bring_to_front()
    for key in ("Tab", "ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    at(page, "Pair 2 of 3")
    stories = page.locator("section").all_inner_texts()
    answer(tab, "One")
    at(tab, "Pair 2 of 3")
    for move in (page.reload, page.go_back):
        move()
        at(page, "Pair 2 of 3")
        assert page.locator("section").all_inner_texts() == stories

    server.kill()
    server.start()
    answer(page, "One")
    at(page, "Pair 3 of 3")
    assert [reply["text"] for reply in read_lines(server.run / "replies.jsonl")] == ["Two", "One"]
