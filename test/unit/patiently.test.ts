import { expect, test, vi } from "vitest";
import { RateLimited } from "../../core/github/errors.ts";
import { patiently } from "../../worker/publish/pull-request.ts";

const job = { confirm: async () => {}, journal: { step: vi.fn() } };

test("a publisher waits out any number of rate limits, and says so", async () => {
  const call = vi.fn().mockResolvedValue("opened");
  for (let refusals = 0; refusals < 4; refusals++) call.mockRejectedValueOnce(new RateLimited(0));
  expect(await patiently(job, "open it", call)).toBe("opened");
  expect(job.journal.step).toHaveBeenCalledWith("Waiting for GitHub's rate limit");
});

test("it gives up at once on a limit that lasts for hours", async () => {
  const limit = new RateLimited(4 * 3_600_000);
  await expect(patiently(job, "open it", () => Promise.reject(limit))).rejects.toBe(limit);
});
