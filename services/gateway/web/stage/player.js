// Draws an MJPEG stream on a canvas.

/** @import { Frame } from './multipart.js' */
import { Queue } from '../core/queue.js';
import { framesOf } from './multipart.js';

/**
 * A frame that arrives while another is decoded replaces any that waits. It ends only by throwing.
 * @param {Response} stream
 * @param {HTMLCanvasElement} canvas Its dataset gets each frame's epoch and samples.
 * @param {(bitmap: ImageBitmap, frame: Frame) => void} [drawn]
 */
export async function playOn(stream, canvas, drawn) {
  const decoding = new Queue();
  const draw = async (/** @type {Frame} */ frame) => {
    const bitmap = await createImageBitmap(frame.jpeg);
    const { width, height } = bitmap;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext('2d')?.drawImage(bitmap, 0, 0);
    drawn?.(bitmap, frame);
    bitmap.close();
    Object.assign(canvas.dataset, { epoch: frame.epoch, spp: frame.spp });
  };
  for await (const frame of framesOf(stream.body ?? new Blob().stream())) {
    decoding.push(() => draw(frame).catch(reportError), 'frame');
  }
}
