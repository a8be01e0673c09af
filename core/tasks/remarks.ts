import type { PackageRequest } from "../../protocol/packages.ts";
import type { Remarks } from "../../protocol/remarks.ts";
import type { Row } from "../database/client.ts";

export function remarksOf(result: Row.Result): Remarks {
  return JSON.parse(result.remarksJson);
}

/** What an agent asked for in the turn on which it stopped. */
export function packagesWanted(result: Row.Result): Remarks["packages"] {
  return remarksOf(result).packages;
}

/** The requests that were installed for a result, in order. */
export function packagesInstalled(result: Row.Result | null): PackageRequest[] {
  return JSON.parse(result?.installedJson ?? "[]");
}

export function namesIn(requests: PackageRequest[]): string {
  return requests.flatMap(({ packages }) => packages).join(", ");
}
