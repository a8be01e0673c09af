import { z } from "zod";
import { list, positive, whole } from "./kinds.ts";

export const SANDBOX_SETTINGS = {
  setupMinutes: positive.default(20),
  testMinutes: positive.default(20),

  baseImage: z.string().default("debian:trixie-slim"),
  sandboxMemoryMb: whole.min(64).default(4096),
  sandboxCpus: positive.default(2),
  sandboxProcesses: whole.min(32).default(1024),
  sandboxDiskMb: whole.min(16).default(20_480),
  sandboxRuntime: z.string().optional(),
  maxTerminals: z.coerce.number({ error: "Expected a number." }).int().min(0).default(4),
  terminalIdleMinutes: positive.default(30),
  poolSize: z.coerce.number({ error: "Expected a number." }).int().min(0).default(4),
  egressAllow: list.default([]),
  networkPermit: list.default(["*"]).transform((hosts) => hosts.filter((host) => host !== "none")),
  proxyResolves: z.stringbool({ error: "Expected true or false." }).default(false),
  snapshotHours: positive.default(24),
  snapshotBudgetMb: whole.default(20_000),
  minFreeDiskMb: whole.default(1024),
};
