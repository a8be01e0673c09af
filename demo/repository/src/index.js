export { formatBytes } from "./bytes.js";
export { formatDuration } from "./duration.js";
export { commaList } from "./list.js";
export { ordinal } from "./ordinal.js";
export { formatProgress } from "./progress.js";
export { truncate } from "./truncate.js";
