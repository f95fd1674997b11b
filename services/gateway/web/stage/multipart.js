// Cuts an MJPEG stream into its frames.

/** @typedef {{epoch: number, spp: number, jpeg: Blob}} Frame */

const [CR, LF] = [13, 10];

/**
 * @param {Uint8Array} bytes
 * @returns {number} The index after the first empty line, or -1.
 */
function endOfHeaders(bytes) {
  for (let at = bytes.indexOf(LF); at >= 0; at = bytes.indexOf(LF, at + 1)) {
    if (bytes[at + 1] === CR && bytes[at + 2] === LF) return at + 3;
  }
  return -1;
}

/**
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 * @returns {AsyncGenerator<Frame>}
 */
export async function* framesOf(body) {
  const reader = body.getReader();
  const more = async () => {
    const { value } = await reader.read();
    if (!value) throw new Error('The stream has ended.');
    return value;
  };
  let rest = new Uint8Array();
  for (;;) {
    while (endOfHeaders(rest) < 0) {
      const next = await more();
      const joined = new Uint8Array(rest.length + next.length);
      joined.set(rest);
      joined.set(next, rest.length);
      rest = joined;
    }
    const end = endOfHeaders(rest);
    const headers = new TextDecoder().decode(rest.subarray(0, end));
    const header = (/** @type {string} */ name) =>
      Number(new RegExp(`^${name}: *(\\d+)`, 'im').exec(headers)?.[1] ?? 0);
    rest = rest.subarray(end);

    const pieces = [];
    let missing = header('Content-Length');
    while (rest.length < missing) {
      pieces.push(rest);
      missing -= rest.length;
      rest = await more();
    }
    const jpeg = new Blob([...pieces, rest.subarray(0, missing)], { type: 'image/jpeg' });
    rest = rest.subarray(missing);
    if (jpeg.size > 0) yield { epoch: header('X-Bounce-Epoch'), spp: header('X-Bounce-Spp'), jpeg };
  }
}
