import { z } from "zod";

/** Packages that an agent asks for. Also the arguments of its tool. */
export const PackageRequest = z.object({
  packages: z
    .array(z.string().max(200))
    .min(1)
    .max(20)
    .describe("Names in the registry, each with a version if it matters."),
  project: z.string().nullish().describe("Which project, if there are several."),
  folder: z.string().max(200).nullish().describe("The workspace member that needs them, from the repository's root."),
  dev: z.boolean().nullish().describe("Whether only development needs them."),
  reason: z.string().max(500),
});
export type PackageRequest = z.infer<typeof PackageRequest>;
