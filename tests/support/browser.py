"""Headless Chromium, and the viewer's page in it."""

import base64
import contextlib
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from support.images import decode_bitmap
from support.programs import wait_for

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def _find(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not on PATH: `make test` installs it"
    return found


@contextlib.contextmanager
def chromium(width=1100, height=760):
    """A Selenium driver with a new, empty profile."""
    options = webdriver.ChromeOptions()
    options.binary_location = _find("chromium", "chromium-browser")
    for flag in [*FLAGS, f"--window-size={width},{height}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(_find("chromedriver")), options=options)
    try:
        yield driver
    finally:
        driver.quit()


def shown_epoch(driver):
    """The epoch of the frame that the viewer shows; 0 before the first."""
    return int(
        driver.execute_script("return document.querySelector('#picture')?.dataset.epoch") or 0
    )


def shown_picture(driver):
    """The pixels of that frame, from 0 to 255."""
    url = driver.execute_script("return document.querySelector('#picture').toDataURL()")
    return decode_bitmap(base64.b64decode(url.partition(",")[2]))


def wait_for_frame(driver, epoch=1, timeout=120):
    """Waits until the viewer shows that epoch or a later one, and returns the pixels."""
    wait_for(lambda: shown_epoch(driver) >= epoch, f"a frame of epoch {epoch}", timeout)
    return shown_picture(driver)
