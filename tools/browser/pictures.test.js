// The pictures of one owner.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  BOLT,
  BOUNDS_CENTRE_FIX,
  DOOR,
  EXCLUSIVITY_FIX,
  extent,
  floodmark,
  folder,
  photograph,
  SHELF,
  TRACES,
  text,
  trace,
  withPage,
} from "./support.js";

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
    await photograph(page.locator(".scene"), "shelf");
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
      assert.match(await text(page, ".views svg"), /paths part.*Rock Shelf0x80000001met after/);
      const plan = page.locator(".views svg").first();
      const [ring, stop] = await Promise.all([".parting", ".dot.after"].map((one) => plan.locator(one).boundingBox()));
      assert.ok(ring && stop);
      assert.ok(Math.abs(ring.x + ring.width / 2 - stop.x - stop.width / 2) < 1, "they part where one of them stops");
      assert.match(
        await text(page, ".story"),
        /Under retail the step meets 0x80000001 "Rock Shelf". The paths part 3.7\d m/,
      );
      await photograph(page, "walk");
    },
  ));

test("rooms have outlines and portals, in light and dark", () =>
  withPage(["diff", trace("door.jsonl", [DOOR]), ...EXCLUSIVITY_FIX], 1, async (page) => {
    assert.ok((await page.locator(".views .portal").count()) > 0);
    assert.match(await text(page, ".views svg"), /0xA9B40113\+ gained.*0113\|0114/);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await paper();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await paper(), light);
    await photograph(page, "dark");
    await page.getByLabel("Theme").selectOption("light");
    assert.equal(await paper(), light);
  }));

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
    assert.ok((await page.locator(".views .shape.before.met, .views .shape.after.met").count()) > 0);
    await photograph(page, "tick");
    await page.getByLabel("after", { exact: true }).check();
    assert.equal(await page.locator(".views .shape.before").count(), 0);
    assert.match(await text(page, ".views svg"), /0x80000001/);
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

test("a building that turns a step aside is drawn beside the body", () => {
  const walker = { ev: "spawn", id: 1, setup: "0x02000001", cell: "0xA9B40029", origin: [124, 2, 98.005], place: true };
  const file = trace("wall.jsonl", [walker, { ev: "move", id: 1, target: [129, 5, 98.005] }]);
  return withPage(["explain", file, "1", "--at", "2"], 0, async (page) => {
    const plan = page.locator(".views svg").first();
    assert.match((await plan.textContent()) ?? "", /buildingon 0xA9B40029is met/);
    const radiiToWall = await plan.evaluate((view) => {
      const { cx, cy, r } = /** @type {SVGCircleElement} */ (view.querySelector("circle.shape"));
      const wall = /** @type {SVGPathElement} */ (view.querySelector(".wall.met"));
      const isWall = (/** @type {number} */ east) =>
        wall.isPointInStroke(new DOMPoint(cx.baseVal.value + east, cy.baseVal.value));
      return Array.from({ length: 500 }, (_, east) => isWall(east)).indexOf(true) / r.baseVal.value;
    });
    assert.ok(radiiToWall > 0.9 && radiiToWall < 2, `the body stops within a stride of the wall: ${radiiToWall}`);
    await photograph(page, "wall");
  });
});

test("a picture pans, zooms about the pointer or the cell that changed, and resets", () =>
  withPage(["diff", SHELF, ...BOUNDS_CENTRE_FIX, "--only", "0x80000001"], 1, async (page) => {
    const frame = page.locator(".frame").first();
    await frame.scrollIntoViewIfNeeded();
    const sphere = async () => {
      const [own, all] = [await frame.locator(".volume.after").boundingBox(), await frame.boundingBox()];
      assert.ok(own && all);
      return { x: own.x + own.width / 2 - all.x, y: own.y + own.height / 2 - all.y, width: own.width, all };
    };
    /** @type {(one: number, other: number) => void} */
    const near = (one, other) => assert.ok(Math.abs(one - other) < 2, `${one} is not ${other}`);
    const first = await sphere();
    await page.mouse.move(first.all.x + 100, first.all.y + 100);
    await page.mouse.down();
    await page.mouse.move(first.all.x + 160, first.all.y + 130, { steps: 3 });
    await page.mouse.up();
    const panned = await sphere();
    near(panned.x, first.x + 60);
    near(panned.y, first.y + 30);

    await page.mouse.move(first.all.x + panned.x, first.all.y + panned.y);
    await page.mouse.wheel(0, -200);
    while ((await sphere()).width === panned.width) await page.waitForTimeout(20);
    const zoomed = await sphere();
    assert.ok(zoomed.width > 1.5 * first.width);
    near(zoomed.x, panned.x);
    near(zoomed.y, panned.y);
    await frame.press("ArrowLeft");
    near((await sphere()).x, zoomed.x + 40);

    await page.getByRole("button", { name: "Reset" }).click();
    const reset = await sphere();
    for (const key of /** @type {const} */ (["x", "y", "width"])) near(reset[key], first[key]);
    for (let n = 0; n < 6; n++) await page.getByRole("button", { name: "Zoom in" }).click();
    for (const view of await page.locator(".views svg").allTextContents()) assert.match(view, /0xA9B40024/);
  }));

test("in a narrow window every changed cell and portal has a label, at full size and clear of the others", () =>
  withPage(["diff", join(TRACES, "session.pcap"), ...BOUNDS_CENTRE_FIX, "--only", "0x70000885"], 1, async (page) => {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.waitForFunction(
      () => Number(document.querySelector(".frame svg")?.getAttribute("viewBox")?.split(" ")[2]) < 360,
    );
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    const lost =
      (await text(page, "pre"))
        .match(/− ([0-9A-Fx ]+)/)?.[1]
        .trim()
        .split(" ") ?? [];
    assert.equal(lost.length, 9);
    const plan = page.locator(".views svg").first();
    const labels = await plan
      .locator("text")
      .evaluateAll((all) => all.map((one) => ({ words: one.textContent, ...one.getBoundingClientRect().toJSON() })));
    for (const cell of lost)
      assert.ok(
        labels.some(({ words }) => words === `−${cell.slice(6)}`),
        cell,
      );
    assert.ok(labels.some(({ words }) => words === "010F|0111"));
    for (const one of labels) {
      assert.ok(one.height >= 12, one.words);
      const covers = labels.filter(
        (other) =>
          other !== one &&
          other.left < one.right - 4 &&
          one.left < other.right - 4 &&
          other.top < one.bottom - 5 &&
          one.top < other.bottom - 5,
      );
      assert.deepEqual(covers, [], one.words);
    }
    await photograph(page.locator(".scene"), "narrow");
    await page.getByRole("button", { name: "0xAAB40112" }).click();
    for (const view of await page.locator(".views svg").all()) {
      const [cell, all] = [await view.locator(".chosen").boundingBox(), await view.boundingBox()];
      assert.ok(cell && all && cell.x > all.x && cell.x + cell.width < all.x + all.width);
    }
  }));

test("an explanation's lists open in full", () => {
  const states = Array.from({ length: 30 }, (_, n) => ({
    ev: "state",
    id: DOOR.id,
    state: n % 2 ? "0x10008" : "0x1000C",
  }));
  return withPage(["explain", trace("states.jsonl", [DOOR, ...states]), DOOR.id], 0, async (page) => {
    assert.match(await text(page, "pre"), /and 19 more/);
    await page.getByLabel("Show every list in full").check();
    assert.doesNotMatch(await text(page, "pre"), /and \d+ more/);
    assert.equal((await text(page, "pre")).match(/^. event \d+ /gm)?.length, 31);
  });
});
