// A folder of frames as one ZIP. Images are compressed already, so they are only stored.

import { Problem } from "../problems.js";

const MOST_MEMBERS = 0xffff;
const MOST_BYTES = 0xffffffff;
const HEADERS_BYTES = 1024; // generous, for a member's two headers and their names
const UTF8_NAMES = 0x800;
const JANUARY_1980 = 0x21;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** `members` are [path, File]. The result refers to the files, and doesn't hold their bytes. */
export async function zip(members, name, onProgress) {
  const bytes = members.reduce((sum, [, file]) => sum + file.size + HEADERS_BYTES, 0);
  if (members.length >= MOST_MEMBERS || bytes >= MOST_BYTES) {
    const detail =
      "A browser can pack 65,000 frames or 4 GB. Make a ZIP of the folder, and drop that.";
    throw new Problem({ code: "too_large", detail });
  }
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [index, [path, file]] of members.entries()) {
    const encoded = new TextEncoder().encode(path);
    const crc = crc32(new Uint8Array(await file.arrayBuffer()));
    const shared = [
      ...short(20, UTF8_NAMES, 0, 0, JANUARY_1980),
      ...long(crc, file.size, file.size),
      ...short(encoded.length, 0),
    ];
    const header = Uint8Array.of(...long(0x04034b50), ...shared, ...encoded);
    const place = [...short(0, 0, 0), ...long(0, offset)];
    entries.push(header, file);
    directory.push(
      Uint8Array.of(...long(0x02014b50), ...short(20), ...shared, ...place, ...encoded),
    );
    offset += header.length + file.size;
    onProgress((index + 1) / members.length);
  }
  const listing = new Blob(directory);
  const counts = short(0, 0, members.length, members.length);
  const end = Uint8Array.of(...long(0x06054b50), ...counts, ...long(listing.size, offset), 0, 0);
  return new File([...entries, listing, end], name);
}

function short(...values) {
  return values.flatMap((value) => [value & 0xff, (value >>> 8) & 0xff]);
}

function long(...values) {
  return values.flatMap((value) => short(value, value >>> 16));
}

function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return ~crc;
}
