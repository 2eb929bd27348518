import pytest
from workbench import explained_corpus


@pytest.fixture(scope="session")
def driver():
    """One browser serves all the tests."""
    pytest.importorskip("selenium")
    from report_page import CHROMIUM, DRIVER, chromium

    if not (CHROMIUM and DRIVER):
        pytest.skip("install Chromium and chromedriver")
    with chromium() as driver:
        yield driver


@pytest.fixture
def page(driver, tmp_path):
    from report_page import Page

    yield Page(driver, tmp_path)
    driver.switch_to.default_content()
    assert driver.get_log("browser") == []


@pytest.fixture(scope="session")
def found():
    return explained_corpus()


@pytest.fixture(scope="session")
def report(found):
    return found.html()


@pytest.fixture(scope="session")
def long(found):
    """Two documents of 600 roles, each of which runs to some 45,000 characters."""
    return explained_corpus(2, 600, found.combiner)
