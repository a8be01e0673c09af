import { z } from "zod";
import {
  ApiToken,
  AuditEntry,
  BudgetScope,
  Dollars,
  EVERY,
  Id,
  Ledger,
  Login,
  Me,
  NewApiToken,
  Person,
  Role,
  SharedRepository,
  Submodule,
} from "../people.ts";
import { NewTask } from "../task.ts";
import { type Operation, page, pageQuery } from "./operation.ts";

const ById = z.object({ id: Id });
const Nothing = z.object({});
const OfRepository = NewTask.pick({ repo: true });
const Submodules = z.object({ items: z.array(Submodule) });

const sessionApi = {
  getMe: {
    method: "GET",
    path: "/api/v1/me",
    summary: "See whom the token or the session stands for.",
    response: Me,
  },
  getSignInOptions: {
    method: "GET",
    path: "/api/v1/session/options",
    summary: "See whether people can sign in with GitHub.",
    response: z.object({ github: z.boolean() }),
  },
  signIn: {
    method: "POST",
    path: "/api/v1/session",
    summary: "Trade the admin token for a browser's session cookie.",
    response: Nothing,
  },
  startGitHubSignIn: {
    method: "POST",
    path: "/api/v1/session/github/start",
    summary: "Begin to sign in with GitHub. The browser goes on to `url`.",
    response: z.object({ url: z.string() }),
  },
  signInWithGitHub: {
    method: "POST",
    path: "/api/v1/session/github",
    summary: "Trade the code that GitHub sent back for a session cookie.",
    body: z.strictObject({ code: z.string().min(1).max(500), state: z.string().max(500) }),
    response: Nothing,
  },
  signOut: {
    method: "DELETE",
    path: "/api/v1/session",
    summary: "End the browser's session.",
    response: Nothing,
  },
} as const;

const tokenApi = {
  listTokens: {
    method: "GET",
    path: "/api/v1/tokens",
    summary: "List your API tokens. An admin gets everyone's.",
    response: z.object({ items: z.array(ApiToken) }),
  },
  createToken: {
    method: "POST",
    path: "/api/v1/tokens",
    summary: "Make an API token, which is shown this once. A personal token cannot make another.",
    status: 201,
    body: NewApiToken,
    response: ApiToken.extend({ token: z.string() }),
  },
  revokeToken: {
    method: "DELETE",
    path: "/api/v1/tokens/:id",
    summary: "Revoke an API token.",
    params: ById,
    response: ApiToken,
  },
} as const;

const adminApi = {
  listPeople: {
    method: "GET",
    path: "/api/v1/people",
    summary: "List who may sign in.",
    response: z.object({ items: z.array(Person) }),
  },
  allowPerson: {
    method: "POST",
    path: "/api/v1/people",
    summary: "Let a GitHub account sign in.",
    body: z.strictObject({ login: Login, role: Role }),
    response: Person,
  },
  setRole: {
    method: "PUT",
    path: "/api/v1/people/:id",
    summary: "Change someone's role.",
    params: ById,
    body: z.strictObject({ role: Role }),
    response: Person,
  },
  removePerson: {
    method: "DELETE",
    path: "/api/v1/people/:id",
    summary: "Shut someone out, and end their sessions and tokens. Their tasks stay.",
    params: ById,
    response: Person,
  },
  listSharing: {
    method: "GET",
    path: "/api/v1/sharing",
    summary: "List the repositories that are not on GitHub, and whether each is shared.",
    response: z.object({ items: z.array(SharedRepository) }),
  },
  shareRepository: {
    method: "PUT",
    path: "/api/v1/sharing/:id",
    summary: "Open a repository that is not on GitHub to everyone who may sign in, or keep it to admins.",
    params: ById,
    body: z.strictObject({ shared: z.boolean() }),
    response: SharedRepository,
  },
  listSubmodules: {
    method: "GET",
    path: "/api/v1/submodules",
    summary: "List a repository's submodules that need Drydock's credentials, and whether each is approved.",
    query: OfRepository,
    response: Submodules,
  },
  decideSubmodule: {
    method: "PUT",
    path: "/api/v1/submodules",
    summary: "Open a submodule to all who can read or push to the repository, or have its folder left empty.",
    query: OfRepository,
    body: z.strictObject({ url: Submodule.shape.url, approved: z.boolean() }),
    response: Submodules,
  },
  listBudgets: {
    method: "GET",
    path: "/api/v1/budgets/:scope",
    summary: "List this month's spending and budgets, by user or by repository.",
    params: z.object({ scope: BudgetScope }),
    response: Ledger,
  },
  setBudget: {
    method: "PUT",
    path: "/api/v1/budgets/:scope/:id",
    summary: `Set a monthly budget, or with null remove it. The id \`${EVERY}\` is for each that has none of its own.`,
    params: z.object({ scope: BudgetScope, id: Id.or(z.literal(EVERY)) }),
    body: z.strictObject({ dollars: Dollars }),
    response: Ledger,
  },
  readAudit: {
    method: "GET",
    path: "/api/v1/audit",
    summary: "Read the audit log, newest first.",
    query: pageQuery(50, 1000).extend({ login: Login.optional() }),
    response: page(AuditEntry),
  },
} as const;

export const peopleApi = { ...sessionApi, ...tokenApi, ...adminApi } as const satisfies Record<string, Operation>;
