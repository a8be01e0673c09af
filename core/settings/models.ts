import { ModelName } from "../../protocol/connections.ts";
import { positive } from "./kinds.ts";

/** The models themselves are numbered, so `core/models/environment.ts` reads those. */
export const MODEL_SETTINGS = {
  modelIdleSeconds: positive.default(300),
  subagentModel: ModelName.optional(),
  maxCost: positive.optional(),
};
