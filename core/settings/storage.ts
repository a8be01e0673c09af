import { z } from "zod";
import { list, positive } from "./kinds.ts";

const key = z
  .string({ error: "Expected a key." })
  .min(32, "A key needs 32 characters. `openssl rand -hex 32` makes one.");

/** The key, and during a rotation the old one after it. */
export const EncryptionKeys = list.pipe(z.tuple([key], key));

export const STORAGE_SETTINGS = {
  encryptionKey: EncryptionKeys.optional(),
  logDays: z.union([z.literal("forever"), positive.max(36_500)], "Expected a number of days, or forever.").default(30),
};
