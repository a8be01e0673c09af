/** The address by which GitHub credits a commit to an account without showing its real one. */
export function coAuthorOf(webUrl: URL, { login, id }: { login: string; id?: number }): string {
  return `${login} <${id ? `${id}+` : ""}${login}@users.noreply.${webUrl.hostname}>`;
}
