import { queries } from "../../api/client.ts";

/** Every query of these pages starts with it. */
export const PEOPLE = "people";

/** Makes a call, then reads again what it may have changed. */
export async function saving<Value>(call: Promise<Value>): Promise<Value> {
  const value = await call;
  await queries.invalidateQueries({ queryKey: [PEOPLE] });
  return value;
}
