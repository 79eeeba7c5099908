// The page, as a visitor uses it.

import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { after, test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { TARGET, frame, launch, middle } from "./browser.js";

const { site, visit, close } = await launch();
after(close);

const square = (color, more = "") => `duration = 1000
camera = { projection = "orthographic", position = [0, 0, 10], height = 2 }
render.tonemap = "none"
particle.a = { sprite = "square", size = 1, color = "${color}" }
emitter = [{ particle = "a", count = 1 }]
${more}`;

const linkTo = (shared) =>
  `${site}#scene=${deflateSync(JSON.stringify({ name: "a", time: 0, files: [], ...shared })).toString("base64url")}`;
const file = (name, contents) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });

/** Waits for the middle of the picture to have this colour. */
async function shows(page, color) {
  for (let tries = 0; tries < 10; tries++) if (String(await middle(page)) === String(color)) return;
  assert.deepEqual(await middle(page), color);
}

test("the site is under 4 MB compressed", async () => {
  const folder = new URL("web/", TARGET);
  const files = await Promise.all((await readdir(folder)).map((name) => readFile(new URL(name, folder))));
  assert(files.reduce((sum, it) => sum + gzipSync(it).length, 0) < 4e6);
});

test("it opens on the fireworks, thinned, and takes keys", () =>
  visit(async (page) => {
    await page.goto(site);
    const state = await frame(page, (it) => it.time > 0.1);
    assert.equal(state.name, "fireworks");
    assert(state.density < 0.1);
    assert.notDeepEqual(await middle(page), [0, 0, 0]);
    await page.keyboard.press("Space");
    const paused = await frame(page, (it) => !it.in_real_time);
    assert.equal((await frame(page)).time, paused.time);
  }));

test("an edit shows, an error leaves it running, and both survive a reload", () =>
  visit(async (page) => {
    await page.goto(`${site}?scene=sprite&density=0.5`);
    assert.partialDeepStrictEqual(await frame(page), { name: "sprite", density: 0.5 });
    await page.click("#edit");
    await page.fill("textarea", square("red"));
    await shows(page, [255, 0, 0]);

    await page.fill("textarea", square("rde"));
    assert.match(await page.locator("#problem p:visible").textContent(), /^Line 4: .*rde/);
    assert.equal(await page.textContent("#lines mark"), "4\n");
    await shows(page, [255, 0, 0]);

    await page.reload();
    await frame(page);
    assert.equal(await page.inputValue("textarea"), square("rde"));
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    assert.equal(download.suggestedFilename(), "sprite.toml");
    assert.equal(await readFile(await download.path(), "utf8"), square("rde"));
  }));

test("a link brings a picked scene, its mesh and its moment to another visitor", async () => {
  const text = square("blue").replace('"square"', '{ mesh = "art/flat.obj" }');
  let link, time, color;
  await visit(async (page) => {
    await page.goto(`${site}?scene=sprite`);
    await frame(page);
    await page.setInputFiles("#picker", file("mine.toml", text));
    assert.match(await page.locator("#problem p:visible").textContent(), /flat\.obj/);
    await page.setInputFiles("#picker", file("flat.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n"));
    await frame(page, (it) => it.name === "mine.toml");
    await page.reload();
    ({ time } = await frame(page, (it) => it.name === "mine.toml" && it.time > 3));
    color = await middle(page);
    assert(color[2] > 100 && color[0] < 60);
    await page.click("#link");
    await page.waitForFunction(() => navigator.clipboard.readText().then((it) => it.includes("#scene=")));
    link = await page.evaluate(() => navigator.clipboard.readText());
  });
  await visit(async (page) => {
    await page.goto(link);
    assert((await frame(page)).time >= time);
    assert.equal(await page.inputValue("textarea"), text);
    await shows(page, color);
  });
});

test("a link's WGSL reaches the device only after the visitor agrees", () =>
  visit(async (page) => {
    await page.addInitScript(() => {
      const create = GPUDevice.prototype.createShaderModule;
      GPUDevice.prototype.createShaderModule = function (descriptor) {
        window.compiledIt ||= descriptor.code.includes("1234.5");
        return create.call(this, descriptor);
      };
    });
    const wgsl = "fn force(probe: Probe) -> vec3f { return probe.velocity * 1234.5; }";
    const text = square("lime", 'force = [{ type = "custom", shader = "f.wgsl" }]');
    await page.goto(linkTo({ text, files: [["f.wgsl", btoa(wgsl)]] }));
    assert.equal((await frame(page)).name, "fireworks");
    await page.fill("textarea", `${text}\n# An edit is no consent.`);
    await page.reload();
    await frame(page);
    assert(!(await page.evaluate(() => window.compiledIt)));
    await page.click("#agree");
    await shows(page, [0, 255, 0]);
    assert(await page.evaluate(() => window.compiledIt));
  }));

test("a bad link is explained, and its text stays text", () =>
  visit(async (page) => {
    await page.goto(`${site}?scene=sprite`);
    await frame(page);
    for (const [link, cause] of [
      [linkTo({ text: '"<img src=x>" = 1' }), /<img src=x>/],
      [linkTo({ text: square("red") }).slice(0, -20), /cut short/],
      [linkTo({ text: " ".repeat(9 << 20) }), /limit of 8 MiB/],
      [linkTo({ text: "", files: [["../mine.toml", ""]] }), /damaged/],
      [linkTo({ text: square("red").replace("count = 1", "count = 1e11") }), /^Line 5: /],
    ]) {
      await page.evaluate((it) => void (location.hash = new URL(it).hash), link);
      await page.locator("#problem p", { hasText: cause }).waitFor();
      assert.equal(await page.locator("#problem img").count(), 0);
      assert.equal((await frame(page)).name, "sprite");
    }
  }));

test("a cue sheet and an image open by themselves", () =>
  visit(async (page) => {
    await page.goto(`${site}?scene=sprite`);
    await frame(page);
    for (const name of ["../../examples/harbour.csv", "../../docs/images/sheet.jpg"]) {
      await page.setInputFiles("#picker", new URL(name, import.meta.url).pathname);
      await frame(page, (it) => it.name === `${name.split("/").at(-1)}.toml`);
    }
  }));

test("a scene that quotes its own name opens, and its line ends are no edit", () =>
  visit(async (page) => {
    page.on("dialog", (dialog) => page.faults.push(dialog.message()) && dialog.dismiss());
    await page.goto(`${site}?scene=sprite`);
    await frame(page);
    for (const [name, color] of [["red", [255, 0, 0]], ["blue", [0, 0, 255]]]) {
      await page.setInputFiles("#picker", file("a.toml", `# view "a.toml"\n${square(name)}`.replaceAll("\n", "\r\n")));
      await shows(page, color);
    }
  }));

test("it fills a phone's screen at its own pixels", () =>
  visit(
    async (page) => {
      await page.goto(linkTo({ text: square("red") }));
      await shows(page, [255, 0, 0]);
      const widths = await page.evaluate(() => [document.documentElement.scrollWidth, document.querySelector("canvas").width]);
      assert.deepEqual(widths, [360, 720]);
    },
    { viewport: { width: 360, height: 640 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true },
  ));

test("a lost device is reported, and can be restarted", () =>
  visit(async (page) => {
    await page.addInitScript(() => {
      const request = GPUAdapter.prototype.requestDevice;
      GPUAdapter.prototype.requestDevice = async function (descriptor) {
        return (window.device = await request.call(this, descriptor));
      };
    });
    await page.goto(linkTo({ text: square("red") }));
    await frame(page);
    await page.evaluate(() => window.device.destroy());
    await page.getByText("The GPU has stopped").waitFor();
    page.faults.length = 0;
    await Promise.all([page.waitForEvent("load"), page.click("#restart")]);
    await shows(page, [255, 0, 0]);
  }));

test("without WebGPU it says so", () =>
  visit(async (page) => {
    await page.addInitScript(() => delete Navigator.prototype.gpu);
    await page.goto(site);
    assert.match(await page.locator("#cover", { hasText: "needs WebGPU" }).textContent(), /Open the page in/);
  }));

test("Check this GPU gives the bench's report", () =>
  visit(async (page) => {
    await page.goto(`${site}?scene=sprite&seconds=1`);
    await frame(page);
    await page.click("#check");
    await page.click("#copy-report");
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /bits +identical/);
  }));
