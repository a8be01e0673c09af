import { expect, test } from "vitest";
import { locate, needsApproval, type Place, withoutCredentials } from "../../worker/git/submodule-urls.ts";

const GITHUB = new URL("https://github.com");
const onGitHub: Place = { url: "https://github.com/acme/app.git", access: "github" };
const local: Place = { url: "/code/app", access: "own" };
const bySsh: Place = { url: "git@git.example:team/app.git", access: "own" };
const stranger: Place = { url: "https://other.example/a/b.git", access: "public" };

test.for([
  [onGitHub, "../lib", "github https://github.com/acme/lib.git"],
  [onGitHub, "git@github.com:other/lib.git", "github https://github.com/other/lib.git"],
  [onGitHub, "https://github.com.example/acme/lib", "public https://github.com.example/acme/lib"],
  [onGitHub, "https://github.com@other.example/a/b", "public https://other.example/a/b"],
  [onGitHub, "https://github.com:8443/a/b", "public https://github.com:8443/a/b"],
  [onGitHub, "../../../../etc/lib", "github https://github.com/etc/lib.git"],
  [onGitHub, "git://other.example/lib", "public https://other.example/lib"],
  [local, "../lib.git", "own /code/lib.git"],
  [local, "git@github.com:acme/lib.git", "github https://github.com/acme/lib.git"],
  [bySsh, "../lib.git", "own git@git.example:team/lib.git"],
  [bySsh, "https://git.example/team/lib.git", "own https://git.example/team/lib.git"],
  [bySsh, "https://git.example:8080/lib.git", "public https://git.example:8080/lib.git"],
  [bySsh, "https://github.com/acme/lib", "public https://github.com/acme/lib"],
] as const)("from %o, %s is %s", ([root, written, expected]) => {
  const { access, url } = locate(written, root, root, GITHUB);
  expect(`${access} ${url}`).toBe(expected);
});

test.for(["/code/lib", "file:///code/lib", "ext::command", "--upload-pack=x", "https://me:pw@other.example/x"])(
  "a remote repository cannot name %s",
  (written) => expect(() => locate(written, onGitHub, onGitHub, GITHUB)).toThrow("Its URL"),
);

test("a stranger's submodule has none of the repository's rights", () => {
  expect(locate("https://github.com/acme/lib", stranger, onGitHub, GITHUB).access).toBe("public");
  expect(locate("git@git.example:team/lib.git", stranger, bySsh, GITHUB).access).toBe("public");
  expect(() => locate("/code/lib", stranger, local, GITHUB)).toThrow("local path");
});

test.for([
  [onGitHub, "git@github.com:acme/lib.git", "https://github.com/acme/lib.git"],
  [bySsh, "../lib.git", "https://git.example/team/lib.git"],
  [bySsh, "https://me@git.example/lib.git", "https://git.example/lib.git"],
  [local, "../lib", undefined],
] as const)("from %o, %s needs approval unless it is open at %s", ([root, written, expected]) => {
  const place = locate(written, root, root, GITHUB);
  expect([needsApproval(place, root), withoutCredentials(place)?.url]).toEqual([true, expected]);
});

test.for(["../app", "./", "https://other.example/lib"])("%s needs no approval", (written) => {
  expect(needsApproval(locate(written, onGitHub, onGitHub, GITHUB), onGitHub)).toBe(false);
});
