"""The report in headless Chromium, as its tests see it through Selenium."""

import os
import re
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
DRIVER = shutil.which("chromedriver")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-dev-shm-usage"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
IN_VIEW = """
const [selector, container] = arguments;
const box = container && document.querySelector(container).getBoundingClientRect();
const screen = {top: 0, left: 0, bottom: innerHeight, right: innerWidth};
const inside = (a, b) =>
  a.top >= b.top - 1 && a.bottom <= b.bottom + 1 && a.left >= b.left - 1 && a.right <= b.right + 1;
return [...document.querySelectorAll(selector)]
  .filter(e => inside(e.getBoundingClientRect(), box || screen) && e.scrollWidth <= e.clientWidth + 1)
  .map(e => e.textContent);
"""


def chromium():
    """With both paths given, Selenium downloads nothing."""
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in FLAGS:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(DRIVER))


def number(text):
    return float(text.replace("−", "-"))


class Page:
    """`folder` takes the pages and what is saved from them."""

    def __init__(self, driver, folder):
        self.driver, self.folder, self.run = driver, folder, driver.execute_script
        driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)}
        )

    def open(self, html, address="", size=(1400, 900)):
        path = self.folder / f"page{len(list(self.folder.glob('*.html')))}.html"
        path.write_text(html, encoding="utf-8")
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.get(path.as_uri() + address)
        return self

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector):
        self.find(selector).click()

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def text(self, selector):
        return "".join(self.texts(selector))

    def value(self, selector):
        return self.find(selector).get_property("value")

    def in_view(self, selector, container=None):
        """The texts of the elements that lie whole and uncut in a container, or else on the screen."""
        return self.run(IN_VIEW, selector, container)

    def focus_is(self, selector):
        return self.run("return document.activeElement.matches(arguments[0])", selector)

    def saved(self, button, name):
        self.click(button)
        path = self.folder / name
        self.until(lambda: path.exists() and path.stat().st_size)
        return path

    @property
    def selected(self):
        return int(re.search(r"decision (\d+)", self.text("#detail h2"))[1])

    @property
    def listed(self):
        return int(self.text("#count").split()[0])

    @property
    def waterfall(self):
        rows = "#waterfall tr:not(.mark)"
        return dict(zip(self.texts(f"{rows} .name"), map(number, self.texts(f"{rows} .number"))))
