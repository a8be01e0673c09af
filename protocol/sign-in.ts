/** The dashboard's page to which GitHub sends the browser back, with `code` and `state`. */
export const SIGN_IN_RETURN_PATH = "/sign-in/github";
