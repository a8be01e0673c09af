const KINDS: Partial<Record<string, string>> = {
  "100644": "an ordinary file",
  "100755": "an executable file",
  "120000": "a symbolic link",
  "160000": "a submodule",
};

/** Characters that make code read in another order than it runs. */
const REORDERING = /^\+[^\n]*[\u202A-\u202E\u2066-\u2069]/m;

/** What a patch changes that its lines do not show. */
export function notesOn(patch: string): string[] {
  const [, mode = ""] = /(?:^|\n)new (?:file )?mode (\d+)\n/.exec(patch) ?? [];
  const isUsual = mode === "100644" && /^diff .*\nnew file/.test(patch);
  const body = patch.includes("\n@@ ") ? patch.slice(patch.indexOf("\n@@ ")) : "";
  const has = (sign: string, ending: string) => new RegExp(`\\n[${sign}]${ending}`).test(body);
  const hasOnly = (sign: string, ending: "CRLF" | "LF") =>
    has(sign, "[^\\n]*\\r\\n") === (ending === "CRLF") &&
    has(sign, "(?:[^\\n]*[^\\r\\n])?\\n(?!\\\\)") === (ending === "LF");
  const lacksNewline = (sign: string) => has(sign, "[^\\n]*\\n\\\\");

  return [
    mode && !isUsual && `It is now ${KINDS[mode] ?? `of mode ${mode}`}.`,
    REORDERING.test(body) && "New lines hold invisible characters that reorder text, so they may not run as they read.",
    hasOnly("-", "LF") && hasOnly("+", "CRLF") && "The changed lines now end in CRLF.",
    hasOnly("-", "CRLF") && hasOnly("+", "LF") && "The changed lines now end in LF.",
    lacksNewline("+") && !lacksNewline("-") && "No newline at the end of the file.",
    lacksNewline("-") && !lacksNewline("+") && has("+", "") && "The file now ends in a newline.",
  ].filter((note): note is string => Boolean(note));
}
