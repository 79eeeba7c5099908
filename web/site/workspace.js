// The scene that is open and the visitor's files. It keeps the viewer, the editor and the store in step.

import { Editor } from "./editor.js";
import * as link from "./link.js";
import { $, copy, download, fileName, folderOf, stemOf } from "./page.js";
import { built_in } from "./starshell.js";
import { isSong, starterFor } from "./starters.js";
import { recall, recallFiles, remember, rememberFile } from "./store.js";

/** The pause in typing after which the text is loaded, in milliseconds. */
const TYPING_PAUSE = 350;
/** The largest file that a scene may name is a mesh of this size. */
const MOST_FILE_BYTES = 128 << 20;

export class Workspace {
  editor = new Editor();
  /** The scene in the editor, and the one that plays. They differ while the first has an error. */
  name = "";
  playing = "";
  /** What the last frame said. */
  state = { time: 0, tuned: false };
  /** @type {Map<string, Uint8Array>} */
  files = new Map();
  /** The editor's text when it last matched what plays. */
  #played = "";
  /** The last scene that was not built in, which the panel can open again by itself. */
  #own = "";
  /** When the tuning was last written into the text, unless there has been none since. @type {number | undefined} */
  #tunedAt;
  /** The folders of the links whose WGSL may run. */
  #agreed = new Set();
  /** The song that was dropped on each scene. @type {Map<string, string>} */
  #songs = new Map();
  /** A link's files are stored only once the visitor changes something. */
  #unstored = new Set();
  #typing = 0;
  /** The moment that the last link gave. */
  #linkTime = 0;

  /** @param {import("./starshell.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.editor.field.onfocus = () => this.writeTuning();
    this.editor.field.oninput = () => {
      this.#keep();
      clearTimeout(this.#typing);
      // What was tuned while the text had an error is not in it.
      this.#typing = setTimeout(() => this.#load(undefined, Boolean(this.editor.problem)), TYPING_PAUSE);
    };
    $("#agree").onclick = () => {
      this.#agreed.add(folderOf(this.#own));
      this.#load(this.name === this.playing ? undefined : this.#linkTime);
      this.#keep(() => remember(`trust ${folderOf(this.#own)}`, "yes"));
    };
    $("#revert").onclick = () => {
      if (!confirm("Throw away your edits to this scene?")) return;
      this.#show(this.name, this.#original(this.name));
      this.#keep();
    };
    $("#download").onclick = () => {
      this.writeTuning();
      download(`${stemOf(this.name)}.toml`, this.text);
    };
  }

  get text() {
    return this.editor.field.value;
  }

  /** The song that was dropped on the scene that plays. */
  get song() {
    return this.#songs.get(this.playing) ?? recall(`song ${this.playing}`);
  }

  /** Opens what the URL names, or else what was open last, or else the fireworks. */
  async start() {
    for (const [path, bytes] of await recallFiles().catch(() => [])) this.#add(path, bytes);
    this.#unstored.clear();
    const named = new URLSearchParams(location.search).get("scene");
    if (link.isLink(location.hash)) await this.openLink();
    else if (named && !built_in(named)) this.editor.report({ cause: `There is no built-in scene "${named}".` });
    else this.open(named ?? recall("open") ?? "fireworks");
    if (this.playing) return;
    const problem = this.viewer.load("fireworks", built_in("fireworks"), 0, false, false);
    if (problem) throw new Error(JSON.parse(problem).cause);
    this.playing = "fireworks";
    if (!this.name) this.editor.show((this.name = "fireworks"), this.#latest("fireworks"), this.editor.problem);
  }

  /** Plays the scene `name` from its start, with the visitor's edits. @param {string} name */
  open(name) {
    this.#show(name, this.#latest(name), 0);
  }

  async openLink() {
    try {
      const { name, text, time, files } = await link.unpack(location.hash);
      const folder = await link.folderFor(location.hash);
      const path = `${folder}${stemOf(name)}.toml`;
      for (const [file, bytes] of files) this.#add(folder + file, bytes);
      this.#add(path, new TextEncoder().encode(text));
      this.#show(path, this.#latest(path), (this.#linkTime = time));
    } catch (error) {
      this.editor.report({ cause: error.message });
    }
  }

  async copyLink() {
    this.writeTuning();
    const [folder, files, leftOut] = [folderOf(this.name), [], []];
    for (const path of new Set(this.viewer.files()).difference(new Set([this.name]))) {
      const [inner, bytes] = [path.slice(folder.length), this.files.get(path)];
      if (bytes && path.startsWith(folder) && link.isInside(inner) && !isSong(path)) files.push([inner, bytes]);
      else leftOut.push(fileName(path));
    }
    const fragment = await link.pack({ name: stemOf(this.name), text: this.text, time: this.state.time, files });
    if (fragment.length > link.MOST_LETTERS) throw new Error("The scene and its files are too large for a link.");
    await copy(location.origin + location.pathname + fragment);
    this.viewer.announce(`Link copied.${leftOut.length ? ` Send these with it: ${leftOut.join(", ")}` : ""}`);
  }

  /**
   * Takes the files that were dropped or picked, and opens the scene among them or one that shows them.
   * @param {File[]} given
   * @returns {Promise<string | undefined>} the name of a song among them
   */
  async take(given) {
    const large = given.find((file) => file.size > MOST_FILE_BYTES);
    if (large) throw new Error(`${large.name} is over the limit of 128 MiB.`);
    this.writeTuning();
    const edited = given.map((file) => file.name).filter((name) => recall(`text ${name}`) !== undefined);
    for (const file of given) {
      this.#add(file.name, await file.bytes());
      await rememberFile(file.name, this.files.get(file.name)).catch((error) => this.#warn(error));
    }
    const names = given.map((file) => file.name);
    const scenes = names.filter((name) => /\.toml$/i.test(name));
    const includes = scenes.flatMap((name) => namedIn(this.#original(name)).map(fileName).filter((it) => it !== name));
    const needed = [...namedIn(this.text), ...this.viewer.files(), ...(this.editor.problem?.cause.split(/[\s:]+/) ?? [])];
    const isNeeded = (name) => name !== this.name && needed.map(fileName).includes(name);
    const scene = scenes.find((name) => !includes.includes(name) && !isNeeded(name));
    const song = names.find(isSong);
    if (scene) {
      const differs = edited.includes(scene) && this.#latest(scene) !== this.#original(scene);
      const keepsEdits = differs && !confirm(`Replace your edits to ${scene} with this file?`);
      this.#show(scene, keepsEdits ? this.#latest(scene) : this.#original(scene), 0);
    } else if (names.some(isNeeded) || names.every((name) => /\.mtl$/i.test(name))) {
      // It replaces a link's own file too.
      for (const named of namedIn(this.text).filter((it) => names.includes(fileName(it)))) {
        this.#add(folderOf(this.name) + named, this.files.get(fileName(named)));
      }
      this.#load();
    } else if (!this.#openStarter(names) && !song) {
      throw new Error(`${names[0]} is not a scene, a cue sheet, a song, an image or a mesh, and the scene does not name it.`);
    }
    if (song) this.#songs.set(this.name, song);
    this.#keep(() => song && remember(`song ${this.name}`, song));
    return song;
  }

  /** Takes note of a frame's state, in which the panels may have opened another scene. */
  follow(state) {
    this.state = state;
    if (state.name === this.playing) {
      if (state.tuned) this.#tunedAt ??= 0;
      const isDue = performance.now() - this.#tunedAt > TYPING_PAUSE;
      if (isDue && document.activeElement !== this.editor.field) this.writeTuning();
      return;
    }
    const text = (this.#played = this.#latest(state.name));
    [this.name, this.playing, this.#tunedAt] = [state.name, state.name, undefined];
    if (text === built_in(state.name)) this.editor.show(state.name, text);
    else this.#show(state.name, text, 0);
    this.#keep();
  }

  /** Writes what has been tuned in the panels into the text, unless that has edits which do not play. */
  writeTuning() {
    const isCurrent = this.#tunedAt !== undefined && this.name === this.playing && this.text === this.#played;
    const text = isCurrent && this.viewer.tuned_text();
    this.#tunedAt = this.state.tuned ? performance.now() : undefined;
    if (!text || text === this.text) return;
    this.editor.show(this.name, (this.#played = text));
    this.#keep();
  }

  /** @type {(names: string[]) => boolean} */
  #openStarter(names) {
    const starter = starterFor(names);
    if (!starter) return false;
    const bytes = new TextEncoder().encode(starter.text);
    this.#add(starter.name, bytes);
    rememberFile(starter.name, bytes).catch((error) => this.#warn(error));
    this.open(starter.name);
    return true;
  }

  /** @type {(name: string) => string} */
  #original(name) {
    // A textarea has only one kind of line end.
    return (built_in(name) ?? new TextDecoder().decode(this.files.get(name))).replaceAll(/\r\n?/g, "\n");
  }

  /** @type {(name: string) => string} */
  #latest(name) {
    return recall(`text ${name}`) ?? this.#original(name);
  }

  /** @type {(path: string, bytes: Uint8Array) => void} */
  #add(path, bytes) {
    this.files.set(path, bytes);
    if (link.isFromALink(path)) this.#unstored.add(path);
    this.viewer.add_file(path, bytes);
  }

  /** @type {(name: string, text: string, time?: number) => void} */
  #show(name, text, time) {
    if (!built_in(name)) this.#own = name;
    this.editor.show((this.name = name), text);
    this.#load(time);
  }

  /** Plays the editor's text from `time`, or else from now. @type {(time?: number, keepsTuning?: boolean) => void} */
  #load(time = this.name === this.playing ? undefined : 0, keepsTuning = false) {
    clearTimeout(this.#typing);
    // A dropped file has no folder, so it stands for any path that ends in its name.
    for (const named of namedIn(this.text)) {
      const [path, bytes] = [folderOf(this.name) + named, this.files.get(fileName(named))];
      const isTheLinks = link.isFromALink(path) && this.files.has(path);
      if (bytes && this.files.get(path) !== bytes && !isTheLinks) this.#add(path, bytes);
    }
    const folder = folderOf(this.#own);
    const allowsWgsl = !link.isFromALink(folder) || this.#agreed.has(folder) || Boolean(recall(`trust ${folder}`));
    const problem = this.viewer.load(this.name, this.text, time, allowsWgsl, keepsTuning);
    this.editor.report(problem && JSON.parse(problem));
    if (!problem) [this.playing, this.#played, this.#tunedAt] = [this.name, this.text, undefined];
  }

  /** Stores the scene, and makes it the one that a reload opens. @param {() => void} [also] */
  #keep(also) {
    try {
      remember(`text ${this.name}`, this.text === this.#original(this.name) ? undefined : this.text);
      remember("open", this.name);
      also?.();
    } catch (error) {
      this.#warn(error);
    }
    const url = new URL(location.href);
    for (const path of this.#unstored) rememberFile(path, this.files.get(path)).catch((error) => this.#warn(error));
    this.#unstored.clear();
    url.hash = "";
    url.searchParams.delete("scene");
    if (url.href !== location.href) history.replaceState(null, "", url);
  }

  /** @param {Error} error */
  #warn(error) {
    this.viewer.announce(`This will not survive a reload, so download it. ${error.message}`);
  }
}

/** The quoted strings of `text` that look like paths of files, outside lines of comment. @type {(text: string) => string[]} */
function namedIn(text) {
  return Array.from(text.replaceAll(/^\s*#.*/gm, "").matchAll(/["']([^"'\n]{1,1024}\.\w+)["']/g), (match) => match[1]);
}
