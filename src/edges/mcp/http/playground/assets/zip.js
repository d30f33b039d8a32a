// Writes a ZIP archive whose files are stored without compression.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? (byte >>> 1) ^ 0xedb88320 : byte >>> 1;
  return byte;
});
const [VERSION, MADE_ON_UNIX, UTF8_NAMES, STORED] = [20, 0x0314, 0x0800, 0];
const REGULAR_FILE = 0o100644 * 0x10000;

/** @typedef {[bytes: 2 | 4 | 8, value: number][]} Fields */

/** @type {(files: import("./api.js").TextFile[]) => BlobPart[]} */
export function zip(files) {
  const [encoder, now] = [new TextEncoder(), new Date()];
  const time = (now.getHours() << 11) | (now.getMinutes() << 5) | (now.getSeconds() >> 1);
  const date = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  const [entries, directory] = [/** @type {BlobPart[]} */ ([]), /** @type {BlobPart[]} */ ([])];
  let [offset, size] = [0, 0];
  for (const { path, text } of files) {
    const [name, data] = [encoder.encode(path), encoder.encode(text)];
    /** @type {Fields} */
    const shared = [
      [2, VERSION], [2, UTF8_NAMES], [2, STORED], [2, time], [2, date],
      [4, crc(data)], [4, data.length], [4, data.length], [2, name.length], [2, 0],
    ];
    const local = pack([[4, 0x04034b50], ...shared]);
    const central = pack([[4, 0x02014b50], [2, MADE_ON_UNIX], ...shared, [2, 0], [2, 0], [2, 0], [4, REGULAR_FILE], [4, offset]]);
    entries.push(local, name, data);
    directory.push(central, name);
    offset += local.length + name.length + data.length;
    size += central.length + name.length;
  }
  return [...entries, ...directory, ...ending(files.length, size, offset)];
}

/** @type {(total: number, size: number, offset: number) => BlobPart[]} */
function ending(total, size, offset) {
  const short = Math.min(total, 0xffff);
  const end = pack([[4, 0x06054b50], [2, 0], [2, 0], [2, short], [2, short], [4, size], [4, offset], [2, 0]]);
  if (short < 0xffff) return [end];
  // So many files need the records of ZIP64.
  const long = pack([[4, 0x06064b50], [8, 44], [2, 45], [2, 45], [4, 0], [4, 0], [8, total], [8, total], [8, size], [8, offset]]);
  return [long, pack([[4, 0x07064b50], [4, 0], [8, offset + size], [4, 1]]), end];
}

/** @param {Fields} fields Each is written with its lowest byte first. */
function pack(fields) {
  return Uint8Array.from(fields.flatMap(([length, value]) => Array.from({ length }, (_, at) => (value / 256 ** at) & 0xff)));
}

/** @param {Uint8Array} data */
function crc(data) {
  return ~data.reduce((sum, byte) => CRC_TABLE[(sum ^ byte) & 0xff] ^ (sum >>> 8), -1) >>> 0;
}
