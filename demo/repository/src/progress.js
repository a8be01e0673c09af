import { formatDuration } from "./duration.js";

/** How far a job has come, and how long the rest will take at the same pace. */
export function formatProgress({ done, total, elapsedMs }) {
  if (done === 0) return "0%";
  const percent = Math.floor((done * 100) / total);
  const leftMs = (elapsedMs / done) * (total - done);
  return `${percent}%, ${formatDuration(leftMs)} left`;
}
