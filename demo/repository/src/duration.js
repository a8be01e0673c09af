/** A length of time in hours, minutes and seconds, to the nearest second. */
export function formatDuration(ms) {
  const seconds = Math.round(ms / 1000);
  const parts = [
    { count: Math.floor(seconds / 3600), unit: "h" },
    { count: Math.floor(seconds / 60) % 60, unit: "m" },
    { count: seconds % 60, unit: "s" },
  ];
  const shown = parts.slice(parts.findIndex(({ count, unit }) => count > 0 || unit === "s"));
  return shown.map(({ count, unit }) => `${count}${unit}`).join(" ");
}
