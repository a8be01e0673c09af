import ipaddr from "ipaddr.js";
import { Credential } from "../../protocol/connections.ts";
import { list, positive, whole } from "./kinds.ts";

export const PEOPLE_SETTINGS = {
  githubClientId: Credential.optional(),
  githubClientSecret: Credential.optional(),
  accessSeconds: positive.default(60),
  writesPerMinute: whole.default(300),
  auditDays: positive.default(400),
  trustedProxies: list
    .refine(
      (entries) => entries.every((entry) => ipaddr.isValid(entry) || ipaddr.isValidCIDR(entry)),
      "Expected addresses or ranges, such as 10.0.0.0/8.",
    )
    .optional(),
};
