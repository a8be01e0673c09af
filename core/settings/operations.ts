export const OPERATIONS_SETTINGS = {};
