/** Reads a `Retry-After` header, which holds seconds or a date. */
export function retryAfterMs(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  return [Number(header) * 1000, Date.parse(header) - Date.now()].find((ms) => ms >= 0);
}
