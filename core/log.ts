import { type Logger, pino, stdTimeFunctions } from "pino";
import type { Config } from "./config.ts";

export type Log = Logger;

/** One JSON object a line, which names its machine and process, since several may write to one place. */
export function createLog(config: Config): Log {
  const formatters = { level: (level: string) => ({ level }) };
  return pino({ level: config.logLevel, timestamp: stdTimeFunctions.isoTime, formatters }, process.stderr);
}
