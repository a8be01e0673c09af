export const STORAGE_SETTINGS = {};
