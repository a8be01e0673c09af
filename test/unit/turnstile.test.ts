import { expect, test } from "vitest";
import { Turnstile } from "../../worker/fleet/turnstile.ts";

const forever = () => new Promise(() => {});

test("few are let in at once, and work that is stuck holds up nobody for long", async () => {
  const turnstile = new Turnstile(1, 200);
  const entered = [];
  void turnstile.pass(() => new Promise(() => entered.push("stuck")));
  void turnstile.pass(async () => entered.push("next"));
  await new Promise(setImmediate);
  expect(entered).toEqual(["stuck"]);
  await turnstile.lineHasMoved();
  expect(entered).toEqual(["stuck", "next"]);
});

test("work that is called off while it waits never starts, and keeps no place", async () => {
  const turnstile = new Turnstile(1, 2 ** 30);
  let release = (_?: unknown) => {};
  void turnstile.pass(() => new Promise((resolve) => (release = resolve)));
  const calledOff = new AbortController();
  const waiting = turnstile.pass(forever, calledOff.signal);
  calledOff.abort(new Error("called off"));
  await expect(waiting).rejects.toThrow("called off");
  await new Promise(setImmediate);
  release();
  expect(await turnstile.pass(async () => "in")).toBe("in");
});
