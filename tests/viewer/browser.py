"""Headless Chromium, as fixtures that any test module may import."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

LAPTOP = {"width": 1366, "height": 768}
TABLET = {"width": 820, "height": 1180}

_PATIENCE_MS = 180_000
_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Otherwise the browser itself calls its maker at every start.
_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in the main thread, so it must not outlive a module."""
    executable = next(filter(None, map(shutil.which, _NAMES)), None)
    if executable is None:
        pytest.skip("no chromium was found on PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_FLAGS)


@pytest.fixture
def page(browser):
    with watched_page(browser) as watched:
        yield watched


@contextmanager
def watched_page(browser, *, refusals=(), viewport=LAPTOP):
    """A page that fails its test on a console error, or on a request to another host.

    The console reports every refused request, so `refusals` lists the statuses that are expected.
    """
    errors, hosts = [], set()

    def note(message):
        is_expected = any(f"responded with a status of {s} " in message.text for s in refusals)
        if message.type == "error" and not is_expected:
            errors.append(f"{message.text} ({message.location['url']})")

    with browser.new_context(viewport=viewport) as context:
        context.set_default_timeout(_PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda failure: errors.append(failure.error.stack))
        context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        yield context.new_page()
    assert not errors, errors
    assert hosts <= {None, "127.0.0.1"}, hosts
