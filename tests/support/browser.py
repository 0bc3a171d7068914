"""Opens, inspects and prints pages in headless Chromium."""

import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE_VIEWPORT = {"width": 375, "height": 800}
OPEN_DETAILS_SCRIPT = "document.querySelectorAll('details').forEach(details => details.open = true)"


@dataclass(frozen=True)
class PageState:
    errors: list
    outside_requests: list
    text: str
    tags: set
    # Pixels by which the page is wider than a phone's screen.
    overflow: int


@contextmanager
def open_tab():
    """An offline tab of a phone's size. Skips the test if Chromium is not installed."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)
        yield browser.new_context(viewport=PHONE_VIEWPORT, offline=True).new_page()


def inspect_page(path):
    errors, requests, page_url = [], [], path.resolve().as_uri()
    with open_tab() as page:
        page.on(
            "console", lambda message: message.type in ("error", "warning") and errors.append(message.text)
        )
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(page_url)
        page.evaluate(OPEN_DETAILS_SCRIPT)
        return PageState(
            errors,
            [url for url in requests if url != page_url and not url.startswith("data:")],
            page.inner_text("body"),
            set(page.evaluate("[...document.querySelectorAll('*')].map(element => element.localName)")),
            page.evaluate("document.documentElement.scrollWidth - window.innerWidth"),
        )


def print_to_text(page, paper):
    """Print the open page on "A4" or "Letter", and return the text of each sheet."""
    if shutil.which("pdftotext") is None:
        pytest.skip("pdftotext is not on PATH")
    result = subprocess.run(
        ["pdftotext", "-raw", "-", "-"], input=page.pdf(format=paper), capture_output=True, check=True
    )
    return result.stdout.decode().split("\f")[:-1]


def find_unprinted_rows(path, paper):
    """List the table rows whose cells are not all in the printed text, in order."""
    with open_tab() as page:
        page.goto(path.resolve().as_uri())
        rows = page.locator("tr").all_text_contents()
        printed = "".join("".join(print_to_text(page, paper)).split())
    assert rows
    return [row for row in rows if "".join(row.split()) not in printed]
