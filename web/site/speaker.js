// Plays the show's sound in step with the picture.

/** `starshell::sound::RATE`. */
const RATE = 48_000;
/** In seconds: the length of a buffer, how much is kept queued, and the drift at which it starts again. */
const [PIECE, AHEAD, DRIFT] = [0.1, 0.35, 0.15];

export class Speaker {
  /** It has none until the visitor asks for sound. @type {AudioContext | undefined} */
  #context;
  /** What is queued plays through this, so that it can be cut off. @type {GainNode | undefined} */
  #run;
  /** The context's time at the show's time 0, and the show's time up to which sound is queued. */
  #origin = 0;
  #queued = 0;
  /** @type {Uint8Array | undefined} */
  #song;
  #on = false;

  /** @param {import("./starshell.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /** @param {boolean} on */
  turn(on) {
    this.#on = on;
    this.#context ??= new AudioContext({ sampleRate: RATE });
    this.stop();
  }

  /**
   * @param {string} [name]
   * @param {Uint8Array} [bytes] the song's file, if there is one
   */
  async setSong(name, bytes) {
    if (bytes === this.#song) return;
    this.#song = bytes;
    this.viewer.set_song(RATE, [], []);
    if (!bytes) return;
    const song = await new OfflineAudioContext(2, 1, RATE).decodeAudioData(bytes.slice().buffer).catch(() => {
      throw new Error(`This browser cannot read the song ${name}.`);
    });
    if (bytes !== this.#song) return;
    this.viewer.set_song(RATE, song.getChannelData(0), song.getChannelData(Math.min(1, song.numberOfChannels - 1)));
    this.stop();
  }

  stop() {
    this.#run?.disconnect();
    this.#run = undefined;
  }

  /** Queues what follows the frame that has just been drawn. @param {{time: number, in_real_time: boolean}} state */
  follow({ time, in_real_time }) {
    const context = this.#context;
    if (!this.#on || !in_real_time) return this.stop();
    if (!this.#run || Math.abs(context.currentTime - this.#origin - time) > DRIFT) {
      this.stop();
      this.#run = new GainNode(context);
      this.#run.connect(context.destination);
      // Buffers join without a click only if they start on whole samples.
      this.#queued = Math.round(time * RATE) / RATE;
      this.#origin = context.currentTime - this.#queued + 0.02;
    }
    for (const length = PIECE * RATE; this.#queued < time + AHEAD; this.#queued += PIECE) {
      const samples = this.viewer.samples(this.#queued, length);
      const buffer = new AudioBuffer({ length, numberOfChannels: 2, sampleRate: RATE });
      for (const channel of [0, 1]) buffer.copyToChannel(samples.subarray(channel * length), channel);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(this.#run);
      source.start(this.#origin + this.#queued);
    }
  }
}
