import { z } from "zod";
import { isKeyFile } from "../../protocol/models.ts";
import { Failure } from "../failure.ts";
import type { Settings, StreamingModel } from "./providers.ts";

/** Other kinds of credentials name addresses to call or programs to run, so they are not taken. */
const KeyFile = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("service_account"),
    client_email: z.string(),
    private_key: z.string(),
    project_id: z.string().optional(),
  }),
  z.object({
    type: z.literal("authorized_user"),
    client_id: z.string(),
    client_secret: z.string(),
    refresh_token: z.string(),
    quota_project_id: z.string().optional(),
  }),
]);

/** Credentials and project are always given, so Google's library never goes looking for a metadata server. */
export async function openVertex(id: string, settings: Settings): Promise<StreamingModel> {
  const { apiKey, baseURL, fetch, region: location = "global" } = settings;
  const access = isKeyFile(apiKey) ? signedInWith(readKeyFile(apiKey), settings) : undefined;
  const place = { baseURL, fetch, location };
  if (!id.startsWith("claude")) {
    const { createVertex } = await import("@ai-sdk/google-vertex");
    return createVertex({ ...place, ...access, apiKey: access ? "" : apiKey })(id);
  }
  if (!access && !baseURL) throw new Failure("model_not_set", "Claude on Vertex needs a service account's key file.");
  const { createVertexAnthropic } = await import("@ai-sdk/google-vertex/anthropic");
  return createVertexAnthropic({ ...place, ...(access ?? { generateAuthToken: async () => apiKey }) })(id);
}

function signedInWith(credentials: z.infer<typeof KeyFile>, settings: Settings) {
  const own = credentials.type === "service_account" ? credentials.project_id : credentials.quota_project_id;
  const project = settings.project ?? own;
  if (!project) {
    throw new Failure("model_not_set", "Vertex needs a project. Add it in Settings, or set GOOGLE_CLOUD_PROJECT.");
  }
  const clientOptions = { transporterOptions: { fetchImplementation: settings.fetch ?? fetch } };
  return { project, googleAuthOptions: { credentials, projectId: project, clientOptions } };
}

function readKeyFile(json: string): z.infer<typeof KeyFile> {
  try {
    return KeyFile.parse(JSON.parse(json));
  } catch {
    // The parser's own message would quote the key.
    throw new Failure("model_not_set", "The key for Vertex is not the whole JSON file of a service account or a user.");
  }
}
