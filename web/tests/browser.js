// Chromium on SwiftShader, and a plain file server that has the site in a folder of its own.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  // Without these a canvas cannot show what WebGPU drew.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

export const TARGET = new URL("../../target/", import.meta.url);

export async function launch() {
  const server = createServer(async (request, response) => {
    const name = new URL(request.url, "http://localhost").pathname.replace("/hosted/here/", "") || "index.html";
    // A browser asks for this by itself, for a document that names no icon.
    if (name === "/favicon.ico") return response.writeHead(204).end();
    const body = await readFile(new URL(`web/${name}`, TARGET)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site = `http://localhost:${server.address().port}/hosted/here/`;
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args: FLAGS });

  /** A new visitor's page. Its `faults` are errors and warnings, and requests that are not for the site. */
  async function visitor(options = {}) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await browser.newPage({ viewport: { width: 900, height: 540 }, permissions, ...options });
    page.setDefaultTimeout(120_000);
    page.faults = [];
    page.on("pageerror", (error) => page.faults.push(error.stack));
    page.on("console", (message) => /error|warning/.test(message.type()) && page.faults.push(message.text()));
    page.on("request", (request) => {
      if (request.method() !== "GET" || !request.url().startsWith(site)) page.faults.push(request.url());
    });
    return page;
  }

  /** Runs `body` as a new visitor, who must meet no fault. */
  async function visit(body, options) {
    const page = await visitor(options);
    try {
      await body(page);
      assert.deepEqual(page.faults, []);
    } finally {
      await page.close();
    }
  }

  return { site, visitor, visit, close: () => browser.close().then(() => server.close()) };
}

/** The state of the first frame that `wanted` is true of. */
export async function frame(page, wanted = () => true) {
  await page.locator("#cover").waitFor({ state: "hidden" });
  for (const deadline = Date.now() + 120_000; ; ) {
    const state = await page
      .locator("canvas")
      .evaluate((it) => new Promise((done) => it.addEventListener("frame", (event) => done(event.detail), { once: true })));
    if (wanted(state)) return state;
    assert(Date.now() < deadline, `the last frame was ${JSON.stringify(state)}`);
  }
}

/** The red, green and blue that the screen shows in the middle of the canvas. */
export async function middle(page) {
  for (let count = 0; count < 3; count++) await frame(page);
  const { x, y, width, height } = await page.locator("canvas").boundingBox();
  const png = await page.screenshot({ clip: { x: x + width / 2, y: y + height / 2, width: 1, height: 1 } });
  return page.evaluate(async (text) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(await createImageBitmap(new Blob([Uint8Array.fromBase64(text)])), 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  }, png.toString("base64"));
}
