// The scenes that show a dropped file which no scene names.

/** JSON's strings are TOML's too. @type {(text: string) => string} */
const quoted = (text) => JSON.stringify(text);

/** @type {(file: string) => string} */
const sheet = (file) => `sheet = ${quoted(file)}\n`;

/** @type {(file: string) => string} */
const mesh = (file) => `[particle.piece]
sprite = { mesh = ${quoted(file)} }
size = 1
tumble = [0, 30, 0]

[[emitter]]
particle = "piece"
count = 1
`;

/** @type {(file: string) => string} */
const image = (file) => `[particle.mote]
size = 0.05
color = "inherit"
blend = "alpha"
lifetime = [2, 4]
opacity_over_life = [1, 1, 0]
drag = 2

[[emitter]]
particle = "mote"
count = 100_000
rate = 35_000
shape = { type = "image", file = ${quoted(file)}, width = 10 }

[[force]]
type = "turbulence"
strength = 0.08
`;

/** Images come last, as they may be the textures of a mesh. */
const STARTERS = [
  [/\.(csv|tsv|txt|xlsx?|ods)$/i, sheet],
  [/\.(obj|gltf|glb)$/i, mesh],
  [/\.(png|jpe?g)$/i, image],
];

/** @type {(name: string) => boolean} */
export const isSong = (name) => /\.(mp3|wav|flac|ogg|oga|opus|m4a|aac)$/i.test(name);

/**
 * A scene that shows one of these files, unless none is of use alone.
 * @param {string[]} files
 * @returns {{name: string, text: string} | undefined}
 */
export function starterFor(files) {
  for (const [pattern, write] of STARTERS) {
    const file = files.find((name) => pattern.test(name));
    if (file) return { name: `${file}.toml`, text: write(file) };
  }
}
