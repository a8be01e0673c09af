/** Where a sandbox keeps the contents of LFS files, each under its SHA-256. */
export const LFS_STORE = "/var/lib/drydock/lfs";
export const POINTER_HEADER = "version https://git-lfs.github.com/spec/v1";
/** Git LFS takes no longer blob for a pointer. */
export const MAX_POINTER_BYTES = 1023;

export interface Pointer {
  oid: string;
  size: number;
}

export function parsePointer(text: string): Pointer | undefined {
  if (!text.startsWith(POINTER_HEADER) || text.length > MAX_POINTER_BYTES) return undefined;
  const [, oid, size] = /^oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,15})$/m.exec(text) ?? [];
  return oid ? { oid, size: Number(size) } : undefined;
}
