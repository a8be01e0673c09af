import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { collect } from "../../worker/collect/collect.ts";
import { Mirror } from "../../worker/git/mirror.ts";
import { removeFolder, temporaryFolder } from "../support/folders.ts";
import { talkingPeer, valueLine } from "./peer.ts";

const folder = temporaryFolder("packs");
afterAll(() => removeFolder(folder));
// Git must be told this path in a list that is parted by colons.
const mirror = new Mirror(join(folder, 'odd: "é"', "mirror.git"));
await mirror.ensure();
const onDisk = () => readdirSync(mirror.path, { recursive: true }).sort();

const TYPES = { tree: 2, blob: 3, delta: 7 };
const sha1 = (...parts: (Buffer | string)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha1")).digest();
const object = (type: keyof typeof TYPES, content: Buffer, base = Buffer.alloc(0)) => ({
  type,
  content,
  base,
  id: sha1(`${type} ${content.length}\0`, content),
});
type GitObject = ReturnType<typeof object>;
const blob = (text: string) => object("blob", Buffer.from(text));
const tree = (...entries: [mode: string, name: string, { id: Buffer }][]) =>
  object("tree", Buffer.concat(entries.flatMap(([mode, name, { id }]) => [Buffer.from(`${mode} ${name}\0`), id])));

/** Seven bits to a byte, lowest first. */
const varint = (number: number): number[] =>
  number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))];

function pack(...objects: GitObject[]): Buffer {
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0");
  header.writeUInt32BE(objects.length, 8);
  const entries = objects.flatMap(({ type, content, base }) => [
    Buffer.from([128 | (TYPES[type] << 4) | (content.length & 15), ...varint(content.length >> 4)]),
    base,
    deflateSync(content),
  ]);
  return Buffer.concat([header, ...entries, sha1(header, ...entries)]);
}

async function hand(root: { id: Buffer }, bytes: Buffer | Iterable<Buffer>) {
  const capture = { tree: root.id.toString("hex"), leftOut: [], warnings: [], lfs: [] };
  const channel = await talkingPeer((name) => (name === "capture" ? valueLine(capture) : bytes));
  return collect(channel, mirror, { known: Promise.resolve(new Map()), interrupted: false }).finally(() =>
    channel.close(),
  );
}

async function expectRefusal(code: string, root: { id: Buffer }, bytes: Buffer | Iterable<Buffer>) {
  const before = onDisk();
  await expect(hand(root, bytes)).rejects.toMatchObject({ code });
  expect(onDisk()).toEqual(before);
}

const file = blob("text\n");
const inner = tree(["100644", "config", file]);

test("a sound pack is taken, also one that builds on what the mirror has", async () => {
  await hand(inner, pack(file, inner));
  const outer = tree(["40000", "folder", inner]);
  const { tree: id } = await hand(outer, pack(outer));
  expect(await mirror.git(["show", `${id}:folder/config`])).toBe("text");
});

test.for([".git", ".GIT", "git~1", ".git ", ".g\u200cit", ".git::$INDEX_ALLOCATION", "..", ".", "a/b", "a\\.git", ""])(
  "a folder called %j is refused, at any depth",
  async (name) => {
    const bad = tree(["40000", name, inner]);
    const root = tree(["40000", "deep", bad]);
    await expectRefusal("result_invalid", root, pack(file, inner, bad, root));
  },
);

const modules = blob('[submodule "a"]\npath = a\nurl = --upload-pack=x\n');
const other = blob("other");

test.for([
  ["a link to an object that is missing", tree(["100644", "a", blob("absent")])],
  ["a name twice", tree(["100644", "a", file], ["120000", "a", file])],
  ["a file that is called a folder", tree(["40000", "a", other])],
  ["a .gitmodules that is a link", tree(["120000", ".gitmodules", file])],
  ["a .gitmodules whose URL is an option", tree(["100644", ".gitmodules", modules])],
  ["a file in the place of the tree", other],
] as const)("%s is refused", ([, root]) =>
  expectRefusal("result_invalid", root, pack(...new Set([file, modules, other, root]))),
);

test("a pack that lacks the tree it was announced with is refused", () =>
  expectRefusal("result_invalid", tree(["100644", "elsewhere", file]), pack(other)));

test("a pack that is damaged or cut off anywhere is refused", () => {
  const root = tree(["100644", "fresh", other]);
  const sound = pack(other, root);
  return fc.assert(
    fc.asyncProperty(fc.nat(sound.length - 1), fc.nat(255), (at, bits) => {
      const damaged = bits ? Buffer.from(sound).fill(sound[at] ^ bits, at, at + 1) : sound.subarray(0, at);
      return expectRefusal(expect.stringMatching(/^result_(invalid|too_large)$/), root, damaged);
    }),
    {
      seed: 1,
      numRuns: 60,
      examples: [
        [0, 0],
        [20, 0],
        [sound.length - 1, 0],
      ],
    },
  );
});

test("a pack with no end is cut off", async () => {
  function* endless() {
    // One blob, whose zlib stream is a row of empty blocks.
    yield Buffer.concat([pack(other).subarray(0, 14), Buffer.from([0x78, 0x01])]);
    const blocks = Buffer.alloc(5 << 14, Buffer.from([0, 0, 0, 0xff, 0xff]));
    for (;;) yield blocks;
  }
  await expectRefusal("result_too_large", inner, endless());
});

test("a few bytes that stand for a huge file are refused", async () => {
  const base = blob("0".repeat(1 << 16));
  // Each byte of 128 copies the whole base.
  const recipe = Buffer.from([...varint(1 << 16), ...varint(2 ** 29), ...Array(1 << 13).fill(128)]);
  await expectRefusal("result_too_large", inner, pack(base, object("delta", recipe, base.id)));
});

test("a few trees that stand for a billion paths are refused", async () => {
  const levels = [inner];
  for (let depth = 0; depth < 9; depth++)
    levels.push(
      tree(
        ...[..."0123456789"].map((digit) => ["40000", digit.repeat(200), levels.at(-1)] as [string, string, GitObject]),
      ),
    );
  await expectRefusal("result_too_large", levels.at(-1), pack(file, ...levels));
});

test("after all that, the mirror is sound", async () => {
  await mirror.git(["fsck", "--strict", "--no-dangling"]);
  expect(onDisk().filter((path) => path.includes("tmp_"))).toEqual([]);
});
