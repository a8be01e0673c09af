import type { Config } from "../../core/config.ts";
import { Failure } from "../../core/failure.ts";
import { GitError, HOST_ENV } from "./git.ts";
import type { Mirror } from "./mirror.ts";

export interface NewCommit {
  tree: string;
  parents: string[];
  subject: string;
  trailers?: string[];
  /** GitHub reads this trailer only at the very end, after two empty lines. */
  skipChecks?: boolean;
}

export const SKIP_CHECKS = "skip-checks: true";

/** Makes a commit that may be published: by the configured author, and signed and signed off if that is set. */
export async function writeCommit(
  mirror: Mirror,
  { commitAuthor, signingKey, signOff }: Config,
  commit: NewCommit,
): Promise<string> {
  const [name = "", email = ""] = commitAuthor.slice(0, -1).split(" <");
  const trailers = [...(commit.trailers ?? []), ...(signOff ? [`Signed-off-by: ${commitAuthor}`] : [])];
  const message = [commit.subject, trailers.join("\n"), commit.skipChecks && `\n${SKIP_CHECKS}`]
    .filter(Boolean)
    .join("\n\n");
  // An SSH key is given by its path, and a GPG key by its id.
  const format = signingKey?.includes("/") ? "ssh" : "openpgp";
  const args = [
    // The user's settings are read for their signing program. They must not refuse a bare repository or relabel the text.
    "--git-dir=.",
    ...["-c", "i18n.commitEncoding=UTF-8", "-c", `gpg.format=${format}`],
    "commit-tree",
    commit.tree,
    ...commit.parents.flatMap((parent) => ["-p", parent]),
  ];
  const identity = {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
  try {
    return await mirror.git([...args, signingKey ? `--gpg-sign=${signingKey}` : "--no-gpg-sign"], {
      input: `${message}\n`,
      env: { ...HOST_ENV, ...identity },
    });
  } catch (error) {
    if (!signingKey || !(error instanceof GitError)) throw error;
    throw new Failure(
      "signing_failed",
      `The commit could not be signed with DRYDOCK_SIGNING_KEY. Mend that, then retry.\n${error.message}`,
    );
  }
}
