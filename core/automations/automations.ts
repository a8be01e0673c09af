// An automation belongs to whoever it runs as. Only they and admins can see it.
import { randomBytes } from "node:crypto";
import { type Automation, type NewAutomation, type Schedule, WEBHOOK_PATH } from "../../protocol/api/automations.ts";
import type { Core } from "../core.ts";
import type { Database, Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { loginsOf, repositoryNames } from "../names.ts";
import type { Actor } from "../people/actor.ts";
import { checkRepositories, type TaskOptions } from "./batches.ts";
import { checkSchedule, nextTime } from "./schedule.ts";

const MAX_PER_PERSON = 100;

export function scheduleOf({ cron, timeZone }: Pick<Row.Automation, "cron" | "timeZone">): Schedule | null {
  return cron ? { cron, timeZone } : null;
}

function ownedBy({ id, role }: Actor): Pick<Row.Prisma.AutomationWhereInput, "ownerId"> {
  return role === "admin" ? {} : { ownerId: id };
}

export function noSuchAutomation(id: string): Failure {
  return new Failure("not_found", `There is no automation ${id}.`);
}

export async function findAutomation({ db }: Core, actor: Actor, id: string): Promise<Row.Automation> {
  const row = await db.automation.findFirst({ where: { id, ...ownedBy(actor) } });
  if (!row) throw noSuchAutomation(id);
  return row;
}

export async function listAutomations(core: Core, actor: Actor): Promise<Automation[]> {
  return describe(
    core,
    await core.db.automation.findMany({ where: ownedBy(actor), orderBy: [{ name: "asc" }, { id: "asc" }] }),
  );
}

export async function getAutomation(core: Core, actor: Actor, id: string): Promise<Automation> {
  return describeOne(core, await findAutomation(core, actor, id));
}

/** Without an id it makes a new one. It then runs as the actor, so that nobody's words run under another's name. */
export async function saveAutomation(
  core: Core,
  actor: Actor,
  definition: NewAutomation,
  id?: string,
): Promise<Automation> {
  const { db, config } = core;
  const known = id === undefined ? undefined : await findAutomation(core, actor, id);
  if (!known && (await db.automation.count({ where: { ownerId: actor.id } })) >= MAX_PER_PERSON) {
    throw new Failure("conflict", `One person has at most ${MAX_PER_PERSON} automations. Delete one first.`);
  }
  const { name, schedule: wanted, webhook, heartbeat, repos, ...options } = definition;
  const schedule = wanted ? checkSchedule(wanted, config.scheduleMinSeconds) : null;
  const repositoryIds = await checkRepositories(core, actor, { ...options, repos });
  // Its last owner knows the secret, and could otherwise go on starting it with the new one's rights.
  const keptSecret = known?.ownerId === actor.id ? known.sealedSecret : null;
  const secret = webhook && !keptSecret ? newSecret() : undefined;

  const data = {
    ownerId: actor.id,
    name,
    repositoryIds,
    json: JSON.stringify(options),
    heartbeat,
    cron: schedule?.cron ?? null,
    timeZone: schedule?.timeZone ?? "UTC",
    sealedSecret: secret ? core.vault.seal(secret) : webhook ? keptSecret : null,
    nextAt: dueTime(schedule, known?.enabled ?? true),
    stoppedBecause: null,
  };
  return {
    ...(await (known ? update(core, known.id, data) : describeOne(core, await db.automation.create({ data })))),
    secret,
  };
}

export async function switchAutomation(core: Core, actor: Actor, id: string, enabled: boolean): Promise<Automation> {
  const row = await findAutomation(core, actor, id);
  if (row.enabled === enabled) return describeOne(core, row);
  return update(core, id, { enabled, stoppedBecause: null, nextAt: dueTime(scheduleOf(row), enabled) });
}

export async function renewSecret(core: Core, actor: Actor, id: string): Promise<Automation> {
  const { sealedSecret } = await findAutomation(core, actor, id);
  if (!sealedSecret) throw new Failure("conflict", "The automation has no webhook. Turn that on first.");
  const secret = newSecret();
  return { ...(await update(core, id, { sealedSecret: core.vault.seal(secret) })), secret };
}

export async function deleteAutomation({ db }: Core, actor: Actor, id: string): Promise<void> {
  const { count } = await db.automation.deleteMany({ where: { id, ...ownedBy(actor) } });
  if (!count) throw noSuchAutomation(id);
}

function dueTime(schedule: Schedule | null, enabled: boolean): Date | null {
  return schedule && enabled ? nextTime(schedule, new Date()) : null;
}

function newSecret(): string {
  return randomBytes(32).toString("hex");
}

async function update(core: Core, id: string, data: Row.Prisma.AutomationUpdateManyMutationInput): Promise<Automation> {
  const [row] = await core.db.automation.updateManyAndReturn({ where: { id }, data });
  if (!row) throw noSuchAutomation(id);
  return describeOne(core, row);
}

async function describeOne(core: Core, row: Row.Automation): Promise<Automation> {
  return (await describe(core, [row]))[0] as Automation;
}

async function describe({ db }: Core, rows: Row.Automation[]): Promise<Automation[]> {
  const [logins, names, failures] = await Promise.all([
    loginsOf(
      db,
      rows.map(({ ownerId }) => ownerId),
    ),
    repositoryNames(
      db,
      rows.flatMap(({ repositoryIds }) => repositoryIds),
    ),
    lastFailures(db, rows),
  ]);
  return rows.map((row) => ({
    id: row.id,
    owner: logins.get(row.ownerId) ?? "",
    definition: {
      ...(JSON.parse(row.json) as TaskOptions),
      name: row.name,
      repos: row.repositoryIds.flatMap((id) => names.get(id) ?? []),
      schedule: scheduleOf(row),
      webhook: row.sealedSecret !== null,
      heartbeat: row.heartbeat,
    },
    enabled: row.enabled,
    stoppedBecause: row.stoppedBecause,
    lastFailure: failures.get(row.id) ?? null,
    nextAt: row.nextAt?.toISOString() ?? null,
    webhookPath: row.sealedSecret && `${WEBHOOK_PATH}/${row.id}`,
  }));
}

/** A run that starts no task leaves none to fail, and would look like a heartbeat that found nothing. */
async function lastFailures(db: Database, rows: Row.Automation[]): Promise<Map<string, string>> {
  const failures = await db.$queryRaw<{ id: string; reason: string }[]>`
    SELECT a.id, i.reason FROM unnest(${rows.map(({ id }) => id)}::text[]) a(id),
    LATERAL (SELECT id FROM "Batch" WHERE "automationId" = a.id ORDER BY number DESC LIMIT 1) b,
    LATERAL (SELECT reason FROM "BatchItem" WHERE "batchId" = b.id AND outcome = 'failed' LIMIT 1) i`;
  return new Map(failures.map(({ id, reason }) => [id, reason]));
}
