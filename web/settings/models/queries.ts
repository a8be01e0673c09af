import { queryOptions } from "@tanstack/react-query";
import type { ModelSettings } from "../../../protocol/models.ts";
import { client, connectionsQuery, queries } from "../../api/client.ts";

export const modelSettingsQuery = queryOptions({
  queryKey: ["model-settings"],
  queryFn: ({ signal }) => client.call("getModelSettings", { signal }),
});

/** Every change answers with the new settings. The composer and the checklist then read theirs again. */
export function noteSettings(settings: ModelSettings): void {
  queries.setQueryData(modelSettingsQuery.queryKey, settings);
  void queries.invalidateQueries({ queryKey: ["models"] });
  void queries.invalidateQueries(connectionsQuery);
}
