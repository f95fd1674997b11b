// Packs a model and the files beside it into one zip, without compression, for the importer.

/** @typedef {{path: string, file: File}} Entry */

const VERSION = 20;
const UTF8_NAMES = 0x800;
const FIRST_DOS_DATE = 0x21;
const MOST_ENTRIES = 0xfffe;
const MOST_BYTES = 4e9;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** @param {Blob} blob */
async function crc32(blob) {
  const reader = blob.stream().getReader();
  let crc = -1;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const bytes = read.value;
    for (let i = 0; i < bytes.length; i++) crc = CRC_TABLE[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
  }
  return ~crc >>> 0;
}

/** @type {(...values: number[]) => number[]} */
const u16 = (...values) => values.flatMap((value) => [value & 255, (value >>> 8) & 255]);
/** @type {(...values: number[]) => number[]} */
const u32 = (...values) => values.flatMap((value) => u16(value, value >>> 16));
/** @type {(...fields: Iterable<number>[]) => Uint8Array<ArrayBuffer>} */
const record = (...fields) => Uint8Array.from(fields.flatMap((field) => [...field]));

/** @param {Entry[]} entries */
export async function zip(entries) {
  const bytes = entries.reduce((sum, { file }) => sum + file.size, 0);
  if (entries.length > MOST_ENTRIES || bytes > MOST_BYTES) {
    throw new Error('That is too much to pack in the browser. Zip it first, and drop the zip.');
  }
  const contents = [];
  const directory = [];
  let offset = 0;
  for (const { path, file } of entries) {
    const name = new TextEncoder().encode(path);
    const description = record(
      u16(VERSION, UTF8_NAMES, 0, 0, FIRST_DOS_DATE),
      u32(await crc32(file), file.size, file.size),
      u16(name.length, 0),
    );
    const header = record(u32(0x04034b50), description, name);
    contents.push(header, file);
    directory.push(
      record(u32(0x02014b50), u16(VERSION), description, u16(0, 0, 0), u32(0, offset), name),
    );
    offset += header.length + file.size;
  }
  const index = new Blob(directory);
  const count = entries.length;
  const end = record(u32(0x06054b50), u16(0, 0, count, count), u32(index.size, offset), u16(0));
  return new Blob([...contents, index, end]);
}
