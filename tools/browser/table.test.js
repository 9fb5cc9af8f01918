// The table of owners: its order, filters, search and keys, and the address that holds them.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  BOUNDS_CENTRE_FIX,
  DOOR,
  EXCLUSIVITY_FIX,
  folder,
  inAddress,
  matching,
  photograph,
  SHELF,
  TRACES,
  text,
  trace,
  withPage,
} from "./support.js";

/** @import { Page } from "playwright-core" */

/** @type {(id: number, name: string, more?: object) => object} */
const shelf = (id, name, more) => ({
  ev: "spawn",
  id,
  name,
  setup: "0x020000B8",
  cell: "0xA9B40023",
  origin: [108, 63.3, 94],
  scale: 1.4,
  ...more,
});
const NAMED = [
  trace("north.jsonl", [shelf(1, "Café Table"), shelf(2, "Warden’s Gate"), { ...DOOR, name: "Tür" }]),
  trace("south.jsonl", [shelf(1, "Rock Shelf", { cell: "0xA9B40022", origin: [108, 39.3, 94] })]),
];
const BOTH_FIXES = ["--before", "acdream-0d62a5ff", "--after", "acdream-b52967de", "--only", "live"];

/** All that the controls, the table and the detail show.
 * @param {Page} page */
const shown = async (page) => ({
  controls: await page
    .locator("#filters select, #find")
    .evaluateAll((all) => all.map((one) => /** @type {HTMLInputElement} */ (one).value)),
  rows: await text(page, "#rows"),
  owner: await text(page, "#detail h2"),
});

test("Back, Forward and reload restore the owner, its capture and the filters", () =>
  withPage(["diff", ...NAMED, ...BOTH_FIXES], 1, async (page) => {
    const steps = [
      () => page.locator("#rows tr", { hasText: "Rock Shelf" }).click(),
      () => page.locator("#setup").selectOption("0x020000B8"),
      async () => {
        await page.locator("#find").pressSequentially("warden");
        await page.waitForFunction(() => location.hash.includes("find=warden"));
      },
      () => page.locator("#lead-cause").getByRole("link", { name: "emission" }).click(),
    ];
    const history = [await shown(page)];
    for (const step of steps) {
      await step();
      history.push(await shown(page));
    }
    assert.deepEqual(
      history.slice(1).map(({ owner }) => owner),
      ["0x00000001 Rock Shelf", "0x00000001 Rock Shelf", "0x00000002 Warden’s Gate", "0x80000001 Tür"],
    );
    for (const earlier of history.slice(0, -1).reverse()) {
      await page.goBack();
      assert.deepEqual(await shown(page), earlier);
    }
    for (const later of history.slice(1)) {
      await page.goForward();
      await page.reload();
      assert.deepEqual(await shown(page), later);
    }
    await page.goto("about:blank");
    await page.goBack();
    assert.deepEqual(await shown(page), history.at(-1));
    assert.deepEqual(await Promise.all(["owner", "capture", "cause"].map((name) => inAddress(page, name))), [
      DOOR.id,
      "north",
      "emission",
    ]);
  }));

test("the search forgives accents, apostrophes and order, and each menu counts within the others", () =>
  withPage(["diff", ...NAMED, ...BOTH_FIXES], 1, async (page) => {
    for (const [words, name] of [
      ["cafe", "Café Table"],
      ["Warden's", "Warden’s Gate"],
      ["shelf rock", "Rock Shelf"],
      ["emission", "Tür"],
      ["0xa9b40113", "Tür"],
      ["A9B40022", "Rock Shelf"],
    ]) {
      await page.locator("#find").fill(words);
      assert.equal(await text(page, "#rows bdi"), name, words);
    }
    await page.getByRole("button", { name: "Clear filters" }).click();
    assert.equal(await text(page, "#setup option"), "all (4)\n0x020000B8 (3)\n0x020000BA (1)");
    await page.locator("#in").selectOption("north");
    assert.equal(await text(page, "#setup option"), "all (3)\n0x020000B8 (2)\n0x020000BA (1)");
    await page.locator("#find").fill("gate");
    assert.equal(await text(page, "#setup option"), "all (1)\n0x020000B8 (1)");
  }));

test("what a mover can feel comes first and can be filtered for, and shapeless owners come last", () =>
  withPage(["diff", SHELF, "--before", "retail", "--after", "acdream-b52967de"], 1, async (page) => {
    const felt = Number((await text(page, "#lead-effect > p")).match(/A mover can feel (\d+)/)?.[1]);
    await page.locator("#rows button").first().press("End");
    assert.match(await text(page, ".facts"), /Has no shape to collide with/);
    await page.getByRole("link", { name: "Any that a mover can feel" }).click();
    assert.equal(await matching(page), felt);
    assert.match(await text(page, "#rows tr:nth-child(-n + 3)"), /Walker.*Moves or is placed differently/);
    assert.doesNotMatch(await text(page, "#rows"), /no shape/);
  }));

test("a change that many captures share names them all when it is opened", () => {
  const files = Array.from({ length: 22 }, (_, n) => trace(`copy-${n}.jsonl`, [DOOR]));
  return withPage(["diff", ...files, ...EXCLUSIVITY_FIX], 1, async (page) => {
    await page.locator("#detail").getByText("and 18 more").click();
    assert.equal(await page.locator(".names li:visible").count(), 22);
  });
});

test("the table is walked by keyboard, and every owner of the corpus draws", () =>
  withPage(["diff", TRACES, "--before", "acdream-0d62a5ff", "--after", "retail"], 1, async (page) => {
    const all = await text(page, "#count");
    await page.keyboard.press("/");
    await page.keyboard.type("no such name");
    assert.equal(await text(page, "#count, #detail > *"), "No owner matches");
    await page.locator("#find").fill("");
    for (let stop = await page.locator("#filters select").count(); stop >= 0; stop--) await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowDown");
    const second = await text(page, "#rows tr:nth-child(2) button");
    assert.equal(await text(page, ":focus"), second);
    assert.ok((await text(page, "#detail h2")).startsWith(second));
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
  const file = trace("<i>&amp;#%.jsonl", [{ ...DOOR, name }]);
  return withPage(["diff", file, trace("<b>.jsonl", [{}]), ...EXCLUSIVITY_FIX], 2, async (page) => {
    assert.equal(await text(page, "#detail h2 bdi"), shown);
    await page.locator("#lead-worst").getByRole("link", { name: shown }).click();
    await page.reload();
    assert.equal(await inAddress(page, "capture"), "<i>&amp;#%");
    assert.equal(await text(page, "#notice"), "");
    await page.goto(`${page.url().split("#")[0]}#owner=<img src=x>&cause=<b>%zz&__proto__=1`);
    assert.equal(await text(page, "#notice, #count"), "No owner matches\nThis page has no row for <img src=x>.");
    assert.equal(await page.locator("#cause").inputValue(), "<b>%zz");
    assert.equal(await page.locator("img, i, b").count(), 0);
    assert.match(await text(page, "#problems"), /unjudged .*<b>\.jsonl/);
    assert.match(await text(page, "#summary"), /0 clean, 1 drifted, 1 unjudged/);
  });
});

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
    assert.match(await text(page, "#detail h2"), /^0x80001387/);
    await page.getByRole("button", { name: "Previous" }).click();
    assert.equal(await text(page, "#count"), "4,901–4,950 of 5,000");
  });
});
