import { MIN_SECRET_LENGTH } from "../../protocol/environments.ts";

const MASK = "[secret]";

/** Each line of each way in which programs write a secret: as it is, in JSON, in a URL and in base64. */
export function spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Within longer text, as in "user:password", it can start at any of three places in a base64 group.
  const base64 = [0, 1, 2].map((skip) => {
    const rest = bytes.subarray(skip);
    return rest.toString("base64").slice(0, Math.floor((rest.length * 4) / 3));
  });
  const lines = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), ...base64].flatMap((text) =>
    text.split(/[\r\n]/).map((line) => line.trim()),
  );
  return [...new Set(lines)].filter((line) => line.length >= MIN_SECRET_LENGTH);
}

/**
 * Masks secrets in text that arrives in pieces. Any run of eight of a secret's characters counts,
 * so that one that was wrapped, or cut short by a log's limit, is masked too.
 */
export class Masker {
  private readonly fragments = new Set<string>();
  private held = "";
  /** How many of the held characters lie within a fragment, and whether the one before them did. */
  private covered = 0;
  private masking = false;

  constructor(secrets: string[]) {
    for (const line of secrets.flatMap(spellings)) {
      for (let end = MIN_SECRET_LENGTH; end <= line.length; end++)
        this.fragments.add(line.slice(end - MIN_SECRET_LENGTH, end));
    }
  }

  /** Returns as much as is known to be safe. */
  write(text: string): string {
    if (!this.fragments.size) return text;
    this.held += text;
    const decided = Math.max(this.held.length - MIN_SECRET_LENGTH + 1, this.held.lastIndexOf("\n") + 1);
    return this.release(/[\uD800-\uDBFF]/.test(this.held[decided - 1] ?? "") ? decided - 1 : decided);
  }

  end(text = ""): string {
    const rest = this.write(text) + this.release(this.held.length);
    this.masking = false;
    return rest;
  }

  private release(length: number): string {
    let safe = "";
    for (let at = 0; at < length; at++) {
      if (this.fragments.has(this.held.slice(at, at + MIN_SECRET_LENGTH))) this.covered = MIN_SECRET_LENGTH;
      if (!this.covered) safe += this.held[at];
      else if (!this.masking) safe += MASK;
      this.masking = this.covered > 0;
      if (this.masking) this.covered--;
    }
    this.held = this.held.slice(length);
    return safe;
  }
}
