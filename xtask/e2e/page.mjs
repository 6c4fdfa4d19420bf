// Uses the page as its owner would, by keyboard where it can.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const address = new URL(process.argv[2]);
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP foreign.test 127.0.0.1"] });
const page = await browser.newPage({ viewport: { width: 375, height: 700 } });
const go = (path) => page.goto(address.origin + path);

assert.equal((await go("/")).status(), 403);
assert.equal((await page.goto(`http://foreign.test:${address.port}/${address.search}`)).status(), 403);
const requests = [];
page.on("request", (request) => requests.push(request.url()));
await page.goto(address.href);

await go("/p/orchard/packet");
assert.match(await page.innerText("pre"), /Waiting for the owner/);
await page.getByRole("link", { name: "Inbox" }).click();
await page.getByPlaceholder("Your answer").fill("Litres.");
await page.keyboard.press("Tab");
await page.keyboard.press("Enter");
await page.getByText("Nothing is waiting for you").waitFor();
await go("/p/orchard/packet");
assert.doesNotMatch(await page.innerText("pre"), /Waiting for the owner/);

await page.getByRole("searchbox").fill("sly");
await page.keyboard.press("Enter");
await page.getByRole("link", { name: /Sly/ }).click();
await page.getByRole("button", { name: /Pin/ }).click();
await page.getByRole("button", { name: "Unpin" }).waitFor();
assert.match(await page.innerText(".prose"), /<script>/);
assert.equal(await page.locator("script, main img, a[href^='javascript']").count(), 0);
assert.notEqual(await page.title(), "ran");

for (const path of ["/", "/inbox", "/calendar", "/p/orchard", "/p/orchard/timeline", "/p/orchard/packet"]) {
  await go(path);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${path} is wider than a phone`);
}
assert.deepEqual(requests.filter((url) => !url.startsWith(address.origin)), []);
await browser.close();
