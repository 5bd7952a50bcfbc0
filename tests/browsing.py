"""One real Chromium for every browser test, and tabs at a laptop's and a phone's size."""

import shutil

import pytest

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SIZES = {
    "desktop": {"viewport": {"width": 1360, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True},
}
PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    path = shutil.which("chromium")
    assert path, "these tests need chromium on PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def tab(browser, request):
    """A page that must raise no error and ask no other site for anything. Its clock is far from the farm's."""
    size = SIZES[getattr(request, "param", "desktop")]
    with browser.new_context(timezone_id="America/Lima", **size) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, problems = context.new_page(), []
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: problems.append(dialog.dismiss() or dialog.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        page.on("request", lambda sent: "://127.0.0.1:" in sent.url or problems.append(sent.url))
        yield page
        assert not problems
