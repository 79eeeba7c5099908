// The library in a browser, against its CPU reference and against the native command.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile, readdir } from "node:fs/promises";
import { after, test } from "node:test";
import { TARGET, launch } from "./browser.js";

const { site, visit, close } = await launch();
after(close);

/** Opens a document of the site that runs nothing. */
const enter = (page) => page.goto(`${site}icon.svg`);

// A scene, its density and time, and whether it runs a GPU's kernels.
for (const [name, density, time, wide] of [
  ["fireworks", 0.004, 5, false],
  ["fountain", 0.1, 1, true],
  ["debris", 0.05, 0.7, false],
  ["confetti", 0.05, 1, true],
]) {
  test(`${name} has the CPU's bits and picture, and the native hash`, () =>
    visit(async (page) => {
      await enter(page);
      const outcome = await page.evaluate(async (given) => {
        const starshell = await import("./starshell.js");
        await starshell.default({ module_or_path: await (await fetch("starshell_bg.wasm")).bytes() });
        return JSON.parse(await starshell.compare(...given));
      }, [name, density, time, wide]);
      const options = ["--json", "--density", density, "--time", time].map(String);
      const native = execFileSync(new URL("debug/starshell", TARGET).pathname, ["compare", name, ...options]);
      const [{ state_hash }] = JSON.parse(native).scenes;
      assert.partialDeepStrictEqual(outcome, { difference: null, pictures_agree: true, state_hash });
    }));
}

test("the browser's compiler takes every shader", () =>
  visit(async (page) => {
    const folder = new URL("shaders/", TARGET);
    const names = await readdir(folder);
    assert(names.length > 20);
    await enter(page);
    await page.evaluate(async () => {
      window.device = await (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: ["subgroups"] });
    });
    for (const name of names) {
      // naga neither needs this directive nor writes it.
      const code = `enable subgroups;\n${await readFile(new URL(name, folder), "utf8")}`;
      const messages = await page.evaluate(async (code) => {
        const { messages } = await window.device.createShaderModule({ code }).getCompilationInfo();
        return messages.map((it) => `${it.lineNum}: ${it.message}`);
      }, code);
      assert.deepEqual(messages, [], name);
    }
  }));
