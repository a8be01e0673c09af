import { z } from "zod";
import { positive, whole } from "./kinds.ts";

const number = z.coerce.number({ error: "Expected a number." });

export const OPERATIONS_SETTINGS = {
  workerName: z.string().max(100).optional(),
  workerPort: whole.max(65_535).optional(),
  drainMinutes: number.min(0).default(10),
  leaseSeconds: positive.min(3).max(3600).default(30),
  minFreeMemoryMb: number.min(0).default(1024),
  mirrorBudgetMb: whole.default(20_000),
  scheduleMinSeconds: positive.default(300),

  concurrencyPerUser: whole.optional(),
  concurrencyPerRepository: whole.optional(),

  snapshotRegistry: z
    .string()
    .regex(
      /^(localhost|[a-z\d-]+(\.[a-z\d-]+)+|[a-z\d-]+(?=:))(:\d+)?(\/[a-z\d]+([._-]+[a-z\d]+)*)+$/,
      "Expected an image's name with its registry and no tag, like registry.example.com/team/snapshots.",
    )
    .optional(),
  snapshotRegistryUser: z.string().optional(),
  snapshotRegistryPassword: z.string().optional(),
};
