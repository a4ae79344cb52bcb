from playwright.sync_api import Page, expect


def test_example(page: Page) -> None:
    page.goto("http://127.0.0.1:8080/login")
    page.get_by_role("textbox", name="Username").fill("accounts@acme.example")
    page.get_by_role("textbox", name="Password").fill("heron-Quillfeather-4821")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("cell", name="2026-12", exact=True)).to_contain_text("2026-12")
    with page.expect_download() as download_info:
        page.get_by_role("row", name="2026-12").get_by_role("link", name="PDF", exact=True).click()
    download = download_info.value
