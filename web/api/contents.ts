// Bytes that belong to a task, and are not in the API's table of JSON calls.
import { RequestError } from "../../protocol/request.ts";

export function patchPath(id: string, patchId: string): string {
  return `/api/v1/tasks/${id}/patches/${patchId}`;
}

export function blobPath(id: string, blob: string, imageType?: string): string {
  return `/api/v1/tasks/${id}/blobs/${blob}${imageType ? `?type=${encodeURIComponent(imageType)}` : ""}`;
}

export async function readText(path: string, signal: AbortSignal): Promise<string> {
  const response = await fetch(path, { signal });
  if (response.ok) return response.text();
  throw new RequestError(response.status, await response.json().catch(() => null));
}
