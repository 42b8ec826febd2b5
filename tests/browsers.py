"""The `browser` fixture, which a conftest.py imports. It is Chromium, or Firefox with TEST_BROWSER=firefox."""

import os
import shutil

import pytest
from selenium import webdriver

WINDOW = (1300, 760)
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1300,900"""


class Chromium(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = _program("chromium", "chromium-browser", "google-chrome")
        for flag in FLAGS.split():
            options.add_argument(flag)
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium's own sandbox refuses to run as root
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(options, webdriver.ChromeService(_program("chromedriver")))

    def resize(self, width, height):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def errors(self):
        """Since the last call: those of scripts, and whatever a page's policy had to block."""
        return self.get_log("browser")


class Firefox(webdriver.Firefox):
    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = _program("firefox", "firefox-esr")
        options.add_argument("--headless")
        options.enable_bidi = True
        super().__init__(options, webdriver.FirefoxService(_program("geckodriver")))
        self._errors = []
        self.script.add_javascript_error_handler(self._errors.append)

    def resize(self, width, height):
        self.browsing_context.set_viewport(self.current_window_handle, {"width": width, "height": height})

    def errors(self):
        """Those of scripts, since the last call."""
        return [self._errors.pop() for _ in list(self._errors)]


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on PATH")


@pytest.fixture(scope="session")
def running_browser():
    with {"chromium": Chromium, "firefox": Firefox}[os.environ.get("TEST_BROWSER", "chromium")]() as driver:
        yield driver


@pytest.fixture
def browser(running_browser):
    running_browser.get("about:blank")
    running_browser.resize(*WINDOW)
    running_browser.errors()
    return running_browser
