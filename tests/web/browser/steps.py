from playwright.async_api import expect

HOSTILE = "<script>throw 1</script><img src=//evil.example/x onerror='throw 1'>"
HOSTILE_MARKDOWN = f"{HOSTILE} ![chart](https://evil.example/c.png) [go](javascript:throw+1)"
ACTIVE = ":is(.turn, .picker, #conversations, #title) :is(script, img, [href^=javascript])"


async def send(page, question):
    await page.get_by_label("Your question").fill(question)
    await page.get_by_label("Your question").press("Enter")


async def sees(page, text):
    await expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()
