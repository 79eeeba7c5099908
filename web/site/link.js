// A scene, its files and a moment, in a URL's fragment. A fragment is never sent to the server.

/** @typedef {{name: string, text: string, time: number, files: [string, Uint8Array][]}} Shared */

const PREFIX = "#scene=";
const URL_SAFE = { alphabet: "base64url", omitPadding: true };
/** The most that a link may unpack to. */
const MOST_BYTES = 8 << 20;
/** Browsers limit the length of a URL. */
export const MOST_LETTERS = 1_000_000;

/** @type {(fragment: string) => boolean} */
export const isLink = (fragment) => fragment.startsWith(PREFIX);

/** Whether `path` stays in the scene's folder. @type {(path: string) => boolean} */
export const isInside = (path) => !/^[/\\]|(^|[/\\])\.\.([/\\]|$)/.test(path);

/** @type {(shared: Shared) => Promise<string>} */
export async function pack({ name, text, time, files }) {
  const json = JSON.stringify({ name, text, time, files: files.map(([path, it]) => [path, it.toBase64()]) });
  const whole = new Blob([json]);
  if (whole.size > MOST_BYTES) throw new Error("The scene and its files are over the 8 MiB that a link holds.");
  const packed = await new Response(whole.stream().pipeThrough(new CompressionStream("deflate"))).bytes();
  return PREFIX + packed.toBase64(URL_SAFE);
}

/** @type {(fragment: string) => Promise<Shared>} */
export async function unpack(fragment) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      if ((size += chunk.length) > MOST_BYTES) throw new RangeError();
      output.enqueue(chunk);
    },
  });
  try {
    const packed = new Blob([Uint8Array.fromBase64(fragment.slice(PREFIX.length), URL_SAFE)]);
    const stream = packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    const { name, text, time, files } = await new Response(stream).json();
    const paths = [name, ...files.map(([path]) => path)];
    const isWhole = [text, ...paths].every((it) => typeof it === "string") && Number.isFinite(time);
    if (!isWhole || !paths.every(isInside)) throw new TypeError();
    return { name, text, time, files: files.map(([path, it]) => [path, Uint8Array.fromBase64(it)]) };
  } catch {
    throw new Error(
      size > MOST_BYTES ? "This link unpacks to more than the limit of 8 MiB." : "This link is cut short or damaged.",
    );
  }
}

/** A folder of its own, so that a link replaces none of the visitor's files. @type {(fragment: string) => Promise<string>} */
export async function folderFor(fragment) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(fragment));
  return `link-${new Uint8Array(digest, 0, 16).toHex()}/`;
}

/** @type {(path: string) => boolean} */
export const isFromALink = (path) => /^link-\w+\//.test(path);
