import { z } from "zod";

export const Role = z.enum(["admin", "member", "viewer"]);
export type Role = z.infer<typeof Role>;

export const Me = z.object({ id: z.string(), login: z.string(), role: Role });
export type Me = z.infer<typeof Me>;

const Time = z.iso.datetime();
export const Id = z.string().regex(/^[\w-]{1,64}$/, "That is not an id.");

export const Login = z
  .string()
  .trim()
  .regex(/^@?\w[\w-]{0,99}$/, "That is not a login on GitHub.")
  .transform((login) => login.replace("@", ""));

export const Person = Me.extend({ role: Role.nullable().describe("Null once removed."), signedInAt: Time.nullable() });
export type Person = z.infer<typeof Person>;

export const ApiToken = z.object({
  id: z.string(),
  name: z.string(),
  owner: z.string(),
  createdAt: Time,
  usedAt: Time.nullable(),
  expiresAt: Time.nullable(),
});
export type ApiToken = z.infer<typeof ApiToken>;

export const NewApiToken = z.strictObject({
  name: z
    .string()
    .trim()
    .regex(/^[^\p{Cc}\p{Surrogate}]{1,80}$/u, "A token's name is one line of up to 80 characters."),
  days: z.int().min(1).max(3650).optional().describe("How long it works. Default: until it is revoked."),
});
export type NewApiToken = z.infer<typeof NewApiToken>;

export const AuditEntry = z.object({
  id: z.int(),
  at: Time,
  login: z.string(),
  via: z.string().describe("The dashboard, a token by its name, or GitHub."),
  address: z.string().nullable(),
  action: z.string(),
  target: z.string(),
  refused: z.boolean(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export const BudgetScope = z.enum(["user", "repository"]);
export type BudgetScope = z.infer<typeof BudgetScope>;

/** In the place of an id: each user or repository that has no budget of its own. */
export const EVERY = "*";

export const Dollars = z
  .number("A budget is a number of US dollars.")
  .min(0, "A budget cannot be below 0.")
  .max(1e9)
  .nullable();

export const Spending = z.object({
  id: z.string(),
  name: z.string(),
  spent: z.number().describe("US dollars this month, in UTC."),
  budget: Dollars.describe("Its own. Null if the usual one holds."),
});
export type Spending = z.infer<typeof Spending>;

export const Ledger = z.object({ usual: Dollars, items: z.array(Spending) });
export type Ledger = z.infer<typeof Ledger>;

export const Submodule = z.object({
  url: z.string().regex(/^[^\p{Cc}\p{Cs}]{1,1000}$/u, "A submodule's URL is one line of up to 1,000 characters."),
  approved: z.boolean().nullable().describe("False leaves its folder empty. While it is null, tasks fail."),
});
export type Submodule = z.infer<typeof Submodule>;

export const SharedRepository = z.object({ id: z.string(), name: z.string(), shared: z.boolean() });
