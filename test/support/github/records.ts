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
}

export type Role = "admin" | "maintain" | "write" | "triage" | "read" | "none";

export interface Repository {
  info: RepositoryInfo;
  git: Repo;
  allowsDrafts: boolean;
  /** By login. The association is set apart from the role because on GitHub the two can disagree. */
  members: Map<string, { role: Role; association: string }>;
  issues: Thread[];
  pulls: Pull[];
}

export type Level = "read" | "write";

/** By GitHub's names: `contents`, `workflows`, `issues`, `pull_requests`, `checks`, … */
export type Permissions = Record<string, Level | undefined>;

/** Who makes a request, and what their token allows. */
export interface Actor {
  user: User;
  permissions: Permissions;
}
