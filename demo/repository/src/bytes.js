const UNITS = ["B", "kB", "MB", "GB", "TB"];

/** A size in the largest unit that fits, to one decimal place. */
export function formatBytes(bytes) {
  let size = bytes;
  let unit = 0;
  while (round(size) >= 1000 && unit < UNITS.length - 1) {
    size /= 1000;
    unit++;
  }
  return `${round(size)} ${UNITS[unit]}`;
}

function round(size) {
  return Math.round(size * 10) / 10;
}
