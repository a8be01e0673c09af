// What the fake stores. Records are kept in the shape in which the API gives them, so tests read them as they are.
import type { Repo } from "../git.ts";

export interface Node {
  id: number;
  node_id: string;
}

export interface User extends Node {
  login: string;
  type: "User" | "Bot" | "Organization";
  url: string;
  html_url: string;
  avatar_url: string;
}

export interface Authored extends Node {
  user: User;
  author_association: string;
  created_at: string;
  updated_at: string;
  url: string;
  html_url: string;
}

export interface Label extends Node {
  name: string;
  color: string;
}

/** What issues and pull requests share, their numbers included. */
export interface Thread extends Authored {
  number: number;
  title: string;
  body: string | null;
  state: "open" | "closed";
  labels: Label[];
  comments: number;
  closed_at: string | null;
}

export interface PullEnd {
  label: string;
  ref: string;
  sha: string;
  user: User;
  repo: RepositoryInfo;
}

export interface Pull extends Thread {
  issue_url: string;
  head: PullEnd;
  base: PullEnd;
  draft: boolean;
  mergeable: boolean | null;
  mergeable_state: "unknown" | "clean" | "dirty";
  merged: boolean;
  merged_at: string | null;
  merged_by: User | null;
  merge_commit_sha: string | null;
}

export interface Comment extends Authored {
  body: string;
  issue_url: string;
}

export interface IssueEvent extends Node {
  event: string;
  actor: User;
  created_at: string;
  label?: Pick<Label, "name" | "color">;
  issue: Thread;
}

export interface Review extends Omit<Authored, "url" | "created_at" | "updated_at"> {
  body: string;
  state: "PENDING" | "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED";
  commit_id: string;
  pull_request_url: string;
  submitted_at?: string;
}

/** Where in a diff a line comment sits. */
export interface Anchor {
  path: string;
  diff_hunk: string;
  line: number;
  side: "LEFT" | "RIGHT";
  start_line: number | null;
  original_line: number;
  original_start_line: number | null;
  commit_id: string;
  original_commit_id: string;
}

export interface ReviewComment extends Authored, Anchor {
  body: string;
  pull_request_url: string;
  pull_request_review_id: number;
  in_reply_to_id?: number;
}

export interface Reaction extends Node {
  user: User;
  content: string;
  created_at: string;
}

export interface CheckRun extends Node {
  name: string;
  head_sha: string;
  status: "in_progress" | "completed";
  conclusion: string | null;
  check_suite: { id: number; head_sha: string; head_branch: string | null };
}

export interface CommitStatus extends Node {
  context: string;
  state: "pending" | "success" | "failure" | "error";
}

export interface RepositoryInfo extends Node {
  name: string;
  full_name: string;
  owner: User;
  private: boolean;
  visibility: "private" | "public";
  fork: boolean;
  default_branch: string;
  url: string;
  html_url: string;
  clone_url: string;
  allow_squash_merge: boolean;
  allow_merge_commit: boolean;
  allow_rebase_merge: boolean;
}

export type Role = "admin" | "maintain" | "write" | "triage" | "read" | "none";

export interface Repository {
  info: RepositoryInfo;
  git: Repo;
  parent?: Repository;
  /** The branches as they were last seen, to tell what a push has moved. */
  tips: Map<string, string>;
  allowsDrafts: boolean;
  /** By login. The association is set apart from the role because on GitHub the two can disagree. */
  members: Map<string, { role: Role; association: string }>;
  issues: Thread[];
  pulls: Pull[];
  labels: Label[];
  events: IssueEvent[];
  comments: Comment[];
  reviews: Review[];
  reviewComments: ReviewComment[];
  /** By the `node_id` of what was reacted to. */
  reactions: Map<string, Reaction[]>;
  checks: { run: CheckRun; log: string }[];
  statuses: { sha: string; status: CommitStatus }[];
}

export type Level = "read" | "write";

/** By GitHub's names: `contents`, `workflows`, `issues`, `pull_requests`, `checks`, … */
export type Permissions = Record<string, Level | undefined>;

/** Who makes a request, and what their token allows. */
export interface Actor {
  user: User;
  permissions: Permissions;
  /** Set for an installation token, which has these in place of a role. */
  grant?: { repositories: Repository[]; expiresAt: number };
}

export interface OAuthGrant {
  client_id: string;
  redirect_uri: string;
  code_challenge: string | undefined;
  user: User;
  at: number;
}

export interface Hook {
  url: string;
  secret: string;
  /** Default: "json". */
  contentType?: "json" | "form";
}

export interface App extends Node {
  slug: string;
  name: string;
  owner: User;
  bot: User;
  client_id: string;
  pem: string;
  permissions: Permissions;
  events: string[];
  hook: Hook | undefined;
  installations: Installation[];
}

export interface Installation extends Node {
  account: User;
  repositories: Repository[];
}
