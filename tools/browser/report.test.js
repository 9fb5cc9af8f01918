// The visual report in a real browser, opened from disk. tools/test-report runs this.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Locator, Page } from "playwright-core" */

const { FLOODMARK = "floodmark", CHROMIUM, SCREENSHOTS } = process.env;
const TRACES = fileURLToPath(new URL("../../traces", import.meta.url));
const SHELF = join(TRACES, "tall-off-centre-prop.jsonl");
const BOLT = join(TRACES, "../tests/data/faults/missile-at-a-door.jsonl");
const BOUNDS_CENTRE_FIX = ["--before", "acdream-4abd1b5e", "--after", "acdream-b52967de"];
const EXCLUSIVITY_FIX = ["--before", "acdream-0d62a5ff", "--after", "acdream-4abd1b5e"];
const DOOR = {
  ev: "spawn",
  id: "0x80000001",
  setup: "0x020000BA",
  cell: "0xA9B40114",
  origin: [59.2997, 127.3, 94.005],
  rotation: [0.9912212, 0, 0, 0.132214],
};

const folder = mkdtempSync(join(tmpdir(), "floodmark-"));
// Chromium has no sandbox for root.
const browser = await chromium.launch({ executablePath: CHROMIUM, chromiumSandbox: process.getuid?.() !== 0 });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @type {(name: string, events: object[]) => string} */
function trace(name, events) {
  writeFileSync(join(folder, name), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  return name;
}

/** @type {(words: string[], code: number) => string} */
function floodmark(words, code) {
  const run = spawnSync(FLOODMARK, [...words, "--world", "sample"], { cwd: folder, encoding: "utf8" });
  assert.equal(run.status, code, run.stderr);
  return run.stdout;
}

/** Writes a page and lets `use` try it. It must log nothing, open no dialog and request nothing.
 * @type {(words: string[], code: number, use: (page: Page) => Promise<void>) => Promise<void>} */
async function withPage(words, code, use) {
  floodmark([...words, "--html", "page.html"], code);
  const page = await browser.newPage({ viewport: { width: 1500, height: 900 } });
  const url = pathToFileURL(join(folder, "page.html")).href;
  /** @type {string[]} */
  const noise = [];
  page.on("console", (message) => noise.push(message.text()));
  page.on("pageerror", (error) => noise.push(error.message));
  page.on("dialog", (dialog) => noise.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || noise.push(request.url()));
  await page.goto(url);
  assert.deepEqual(noise, []);
  await use(page);
  assert.deepEqual(noise, []);
  assert.equal(await page.locator("svg [d*=NaN], svg [cx=NaN], svg [x=NaN]").count(), 0);
  await page.close();
}

/** @type {(part: Page | Locator, name: string) => Promise<unknown>} */
const photograph = async (part, name) => SCREENSHOTS && part.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
/** @type {(page: Page, selector: string) => Promise<string>} */
const text = async (page, selector) => (await page.locator(selector).allTextContents()).join("\n");
/** @type {(shape: Locator) => Promise<{ top: number, bottom: number, height: number }>} */
const extent = (shape) =>
  shape.first().evaluate((element) => {
    const { y, height } = /** @type {SVGGraphicsElement} */ (element).getBBox();
    return { top: y, bottom: y + height, height };
  });

test("the bounds-centre bug shows in the picture, to scale", () =>
  withPage(["diff", SHELF, ...BOUNDS_CENTRE_FIX, "--only", "0x80000001"], 1, async (page) => {
    const plan = page.locator(".views svg").first();
    const selectors = [".cell.gained", ".shape", ".volume.before", ".volume.after"];
    const [gained, shape, before, after] = await Promise.all(selectors.map((one) => extent(plan.locator(one))));
    assert.ok(before.top > gained.bottom, "the old sphere stops short of the cell");
    assert.ok(shape.top < gained.bottom && after.top < shape.top && after.bottom > shape.bottom);
    const bar = await plan
      .locator("path.scale")
      .evaluate((path) => /** @type {SVGPathElement} */ (path).getBBox().width);
    const metres = Number.parseFloat((await plan.locator("text.scale").textContent()) ?? "");
    assert.ok(Math.abs((gained.height / bar) * metres - 24) < 0.05, "a land cell is 24 m across");
    for (const view of await page.locator(".views svg").allTextContents()) {
      assert.match(view, /0xA9B40024\+ gained.*0xA9B40023= kept.*here before.*afterflood sphere.*beforeflood sphere/);
    }
    assert.match(await text(page, ".story"), /Under acdream-4abd1b5e its collision geometry reaches 0xA9B40024/);
    await photograph(page.locator(".scene"), "report");
    await page.getByLabel("after", { exact: true }).check();
    assert.equal(await page.locator(".views .volume.before").count(), 0);
    await page.getByRole("button", { name: "Zoom in" }).press("Enter");
    assert.ok((await extent(plan.locator(".volume.after"))).height > 1.4 * after.height);
  }));

test("a walk shows both paths, where they part and what was in the way", () =>
  withPage(
    ["diff", SHELF, "--before", "acdream-4abd1b5e", "--after", "retail", "--only", "0x50000001"],
    1,
    async (page) => {
      for (const part of [".walk.before", ".walk.after", ".parting"]) {
        assert.equal(await page.locator(`.views ${part}`).count(), 2);
      }
      assert.match(await text(page, ".views svg"), /paths part.*0x80000001/);
      await photograph(page, "walk");
    },
  ));

test("rooms have outlines and portals, in light and dark", () =>
  withPage(["diff", trace("door.jsonl", [DOOR]), ...EXCLUSIVITY_FIX], 1, async (page) => {
    assert.ok((await page.locator(".views .portal").count()) > 0);
    assert.match(await text(page, ".views svg"), /0xA9B40113\+ gained/);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await paper();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await paper(), light);
    await photograph(page, "dark");
    await page.getByLabel("Theme").selectOption("light");
    assert.equal(await paper(), light);
  }));

test("the table is filtered and walked by keyboard, and every owner of the corpus draws", () =>
  withPage(["diff", TRACES, "--before", "acdream-0d62a5ff", "--after", "retail"], 1, async (page) => {
    const all = await text(page, "#count");
    for (const [menu, column] of /** @type {const} */ ([
      ["#setup", 2],
      ["#landblock", 2],
      ["#cause", 3],
    ])) {
      const [value] = await page.locator(menu).selectOption({ index: 1 });
      const cells = await page.locator(`#rows td:nth-child(${column})`).allTextContents();
      assert.ok(cells.length > 0 && cells.every((cell) => cell.includes(value)), value);
      assert.notEqual(await text(page, "#count"), all);
      await page.locator(menu).selectOption("");
    }
    await page.keyboard.press("/");
    await page.keyboard.type("no such name");
    assert.equal(await text(page, "#count, #detail > *"), "No owner matches");
    await page.locator("#find").fill("");
    for (let stop = 0; stop < 4; stop++) await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowDown");
    const second = await text(page, "#rows tr:nth-child(2) button");
    assert.equal(await text(page, ":focus"), second);
    assert.ok((await text(page, "h2")).startsWith(second));
    await photograph(page, "corpus");
    const faulty = await page.evaluate(
      (count) => {
        const press = (/** @type {string} */ key) =>
          document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        press("Home");
        return Array.from({ length: count }).flatMap(() => {
          const markup = document.querySelector("#detail")?.innerHTML ?? "";
          press("ArrowDown");
          return !markup.includes('role="img"') || /NaN|Infinity|undefined/.test(markup) ? [markup.slice(0, 80)] : [];
        });
      },
      Number(all.split(" ").at(-1)?.replace(",", "")),
    );
    assert.deepEqual(faulty, []);
  }));

test("names stay text", () => {
  const name = `</script><img src=x onerror=alert(1)><!-- scripts -->"'&amp;{style-hash}\n\u001b[31m\u202e`;
  const shown = name.replace("\n\u001b", "\\u000a\\u001b").replace("\u202e", "\\u202e");
  const file = trace("<i>&amp;.jsonl", [{ ...DOOR, name }]);
  return withPage(["diff", file, trace("<b>.jsonl", [{}]), ...EXCLUSIVITY_FIX], 2, async (page) => {
    assert.equal(await text(page, "h2 bdi"), shown);
    assert.equal(await page.locator("img, i, b").count(), 0);
    assert.match(await text(page, "#summary > ul"), /unjudged .*<b>\.jsonl/);
    assert.match(await text(page, "#summary > p"), /0 clean, 1 drifted, 1 unjudged/);
  });
});

test("two snapshots show their cells, and no volume", () => {
  const files = ["acdream-4abd1b5e", "acdream-b52967de"].map((build) => {
    writeFileSync(join(folder, build), floodmark(["replay", SHELF, "--format", "snapshot", "--build", build], 0));
    return build;
  });
  return withPage(["diff", ...files, "--only", "0x80000001"], 1, async (page) => {
    assert.ok((await page.locator(".views .cell.gained").count()) > 0);
    assert.equal(await page.locator(".volume").count(), 0);
    assert.match(await text(page, ".notes"), /flood volumes of acdream-4abd1b5e are not known/);
    await photograph(page, "files");
  });
});

test("a tick shows both flights, and the obstacle as each side has it", () =>
  withPage(["diff", BOLT, "--before", "retail", "--after", "retail+flag=derived"], 1, async (page) => {
    assert.equal(await text(page, "h3"), "Tick at event 3");
    for (const part of [".walk.before", ".walk.after"]) assert.equal(await page.locator(`.views ${part}`).count(), 2);
    assert.match(await text(page, ".views svg"), /0x80000001 before/);
    await photograph(page, "tick");
    await page.getByLabel("after", { exact: true }).check();
    assert.equal(await page.locator(".views .shape.before").count(), 0);
    assert.match(await text(page, ".views svg"), /0x80000001 after/);
  }));

test("an explanation is one owner with its account", () =>
  withPage(["explain", join(TRACES, "door-across-doorway.jsonl"), DOOR.id], 0, async (page) => {
    assert.equal(await page.locator("#list").isVisible(), false);
    assert.match(await text(page, ".views svg"), /listed.*flood box/);
    assert.doesNotMatch(
      await text(page, ".story"),
      /not listed/,
      "no portal leads into the other room that it reaches",
    );
    assert.match(await text(page, "pre"), /0x80000001/);
    await photograph(page, "explain");
  }));

test("5,000 owners make a small file and a small document", () => {
  const shelves = Array.from({ length: 5000 }, (_, n) => {
    const [origin, scale] = [[100 + n / 400, 63.3, 94], 1.4 + n / 1e4];
    return { ev: "spawn", id: 0x80000000 + n, setup: "0x020000B8", cell: "0xA9B40023", origin, scale };
  });
  const words = ["diff", trace("many.jsonl", shelves), ...BOUNDS_CENTRE_FIX, "--only", "live"];
  return withPage(words, 1, async (page) => {
    assert.ok(statSync(join(folder, "page.html")).size < 10e6);
    assert.ok((await page.locator("*").count()) < 2000);
    await page.locator("#rows button").first().press("End");
    assert.equal(await text(page, "#count"), "4,951–5,000 of 5,000");
    assert.match(await text(page, "h2"), /^0x80001387/);
    await page.getByRole("button", { name: "Previous" }).click();
    assert.equal(await text(page, "#count"), "4,901–4,950 of 5,000");
  });
});
