// What survives a reload. It stays in the browser, apart for each folder that hosts the page.

const SPACE = `starshell ${new URL(".", location.href).pathname}`;

/** @type {(key: string) => string | undefined} */
export function recall(key) {
  try {
    return localStorage.getItem(`${SPACE} ${key}`) ?? undefined;
  } catch {
    // The visitor has turned storage off, which `remember` reports.
    return undefined;
  }
}

/**
 * Without a `value` it forgets the key. It throws if the browser has no room.
 * @param {string} key
 * @param {string} [value]
 */
export function remember(key, value) {
  if (value === undefined) localStorage.removeItem(`${SPACE} ${key}`);
  else localStorage.setItem(`${SPACE} ${key}`, value);
}

/**
 * @param {string} path
 * @param {Uint8Array} bytes
 */
export async function rememberFile(path, bytes) {
  await (await caches.open(SPACE)).put(`file?${new URLSearchParams({ path })}`, new Response(bytes));
}

/** @returns {Promise<[string, Uint8Array][]>} */
export async function recallFiles() {
  const cache = await caches.open(SPACE);
  const read = async (request) => [
    new URL(request.url).searchParams.get("path"),
    await (await cache.match(request)).bytes(),
  ];
  return Promise.all((await cache.keys()).map(read));
}
