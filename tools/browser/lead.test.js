// What stands above the table, and where its links lead.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  BOUNDS_CENTRE_FIX,
  FLOODMARK,
  floodmark,
  folder,
  matching,
  photograph,
  SHELF,
  TRACES,
  text,
  withPage,
} from "./support.js";

/** @import { Page } from "playwright-core" */

const [CORNER, DOOR_WALK, DOORWAY] = ["four-landblock-corner", "walk-into-closed-door", "door-across-doorway"].map(
  (name) => join(TRACES, `${name}.jsonl`),
);
const WRAPPER = fileURLToPath(new URL("altered-engine.js", import.meta.url));
const FAULTY = `exec:"${process.execPath}" "${WRAPPER}" "${FLOODMARK}" retail+outdoor-extent=own-landblock`;

/** Each link of a section has to lead to as many owners as stands beside it.
 * @type {(page: Page, filter: string) => Promise<void>} */
async function followEach(page, filter) {
  const items = await page.locator(`#lead-${filter} li:visible:has(> a)`).all();
  assert.ok(items.length > 0, filter);
  for (const item of items) {
    await item.locator("> a").click();
    assert.equal(await matching(page), Number((await item.locator(".count").textContent())?.match(/(\d+) owner/)?.[1]));
    assert.notEqual(await page.locator(`#${filter}`).inputValue(), "");
  }
}

test("between rule sets the lead has the distinct count, the causes in words and the worst owners by name", () =>
  withPage(["diff", SHELF, DOORWAY, DOOR_WALK, ...BOUNDS_CENTRE_FIX], 1, async (page) => {
    const changed = (await text(page, "#headline")).match(/(\d+) changed/)?.[1];
    assert.match(
      await text(page, "#lead-effect > p"),
      new RegExp(`^${await matching(page)} distinct changes \\(${changed} with`),
    );
    assert.match(
      await text(page, "#lead-cause"),
      /bounds-centre.*bounding sphere is centred.*On the part's origin.*Where the tree's root says/,
    );
    await page.setViewportSize({ width: 1400, height: 1130 });
    await page.waitForTimeout(100);
    await photograph(page, "report");
    await followEach(page, "cause");
    await followEach(page, "effect");
    await page.locator("#lead-worst").getByRole("link", { name: "Rock Shelf" }).click();
    assert.equal(await text(page, "#detail h2"), "0x80000001 Rock Shelf");
  }));

test("an outside engine's page leads with its fit and with what retail does where no switch explains it", () =>
  withPage(["diff", CORNER, DOOR_WALK, "--before", "retail", "--after", FAULTY], 1, async (page) => {
    assert.match(
      await text(page, "#lead-cause"),
      /Behaves like retail\+outdoor-extent=own-landblock.*It stops at the border/,
    );
    assert.match(await text(page, "#lead-group"), /0\.300 m higher.*Retail: /);
    await photograph(page, "engine");
    await followEach(page, "cause");
    await followEach(page, "group");
    await page.locator("#lead-group .example a").first().click();
    assert.match(await text(page, "#detail h2"), /^0x50000001/);
    assert.match(await text(page, ".story"), /0\.30 m apart/);
  }));

test("a broken contract's rows are marked, and each breach leads to its own", () => {
  const contract = join(TRACES, "../contracts/exclusivity.toml");
  const words = [
    "diff",
    DOORWAY,
    DOOR_WALK,
    "--before",
    "acdream-0d62a5ff",
    "--after",
    "acdream-b52967de",
    "--expect",
    contract,
  ];
  return withPage(words, 1, async (page) => {
    await photograph(page, "contract");
    assert.match(await text(page, "#lead-breach li:not(:has(a))"), /min-moves/);
    await followEach(page, "breach");
    assert.equal(await page.locator("#rows tr:not(:has(.badge.hazard))").count(), 0);
    assert.match(await text(page, ".facts"), /Breaks.*no \[\[change\]\] matches it/);
  });
});

test("with a reference the lead has the score, and each direction is a filter", () => {
  mkdirSync(join(folder, "traces"));
  for (const file of [SHELF, CORNER]) copyFileSync(file, join(folder, "traces", basename(file)));
  writeFileSync(join(folder, "floodmark.toml"), 'reference = "retail"\n');
  floodmark(["accept", "--build", "retail+reach=part-origin"], 0);
  return withPage(["check", "--build", "retail+outdoor-extent=own-landblock"], 1, async (page) => {
    assert.match(
      await text(page, "#lead-direction"),
      /Agrees with retail on \d+ of \d+ cases \(\+1, −\d\).*broken.*fixed/,
    );
    assert.equal(await text(page, "#rows tr:first-child .badge"), "broken");
    await photograph(page, "score");
    await followEach(page, "direction");
    assert.equal(await text(page, "#rows bdi, #rows .badge"), "Walker\nfixed");
  });
});
