// What the tests share: a folder of their own, floodmark, and a real browser that opens pages from disk.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Locator, Page } from "playwright-core" */

export const { FLOODMARK = "floodmark", CHROMIUM, SCREENSHOTS } = process.env;
export const TRACES = fileURLToPath(new URL("../../traces", import.meta.url));
export const SHELF = join(TRACES, "tall-off-centre-prop.jsonl");
export const BOLT = join(TRACES, "../tests/data/faults/missile-at-a-door.jsonl");
export const BOUNDS_CENTRE_FIX = ["--before", "acdream-4abd1b5e", "--after", "acdream-b52967de"];
export const EXCLUSIVITY_FIX = ["--before", "acdream-0d62a5ff", "--after", "acdream-4abd1b5e"];
export const DOOR = {
  ev: "spawn",
  id: "0x80000001",
  setup: "0x020000BA",
  cell: "0xA9B40114",
  origin: [59.2997, 127.3, 94.005],
  rotation: [0.9912212, 0, 0, 0.132214],
};

export const folder = mkdtempSync(join(tmpdir(), "floodmark-"));
// Chromium has no sandbox for root.
const browser = await chromium.launch({ executablePath: CHROMIUM, chromiumSandbox: process.getuid?.() !== 0 });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @type {(name: string, events: object[]) => string} */
export function trace(name, events) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  return name;
}

/** @type {(words: string[], code: number) => string} */
export function floodmark(words, code) {
  const run = spawnSync(FLOODMARK, [...words, "--world", "sample"], { cwd: folder, encoding: "utf8" });
  assert.equal(run.status, code, run.stderr);
  return run.stdout;
}

/** Writes a page and lets `use` try it. It must log nothing, open no dialog and request nothing.
 * @type {(words: string[], code: number, use: (page: Page) => Promise<void>) => Promise<void>} */
export async function withPage(words, code, use) {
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
export const photograph = async (part, name) =>
  SCREENSHOTS && part.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
/** @type {(page: Page, selector: string) => Promise<string>} */
export const text = async (page, selector) => (await page.locator(selector).allTextContents()).join("\n");
/** @type {(shape: Locator) => Promise<{ top: number, bottom: number, height: number }>} */
export const extent = (shape) =>
  shape.first().evaluate((element) => {
    const { y, height } = /** @type {SVGGraphicsElement} */ (element).getBBox();
    return { top: y, bottom: y + height, height };
  });

/** @type {(page: Page, name: string) => Promise<string | null>} */
export const inAddress = async (page, name) =>
  new URLSearchParams(await page.evaluate(() => location.hash.slice(1))).get(name);
/** How many owners the filters let through.
 * @type {(page: Page) => Promise<number>} */
export const matching = async (page) => Number((await text(page, "#count")).split(" of ")[1]?.replace(",", "") ?? 0);
