import { type Logger, pino } from "pino";
import type { Config } from "./config.ts";

export type Log = Logger;

export function createLog(config: Config): Log {
  return pino({ level: config.logLevel, base: undefined }, process.stderr);
}
