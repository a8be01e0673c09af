export { Gateway, overBudget } from "../models/gateway.ts";
