export const PEOPLE_SETTINGS = {};
