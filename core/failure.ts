/** An ending with a name. Its message gives the cause and what to do next, and is shown to users. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Ends a job without failing its task, which then waits for a person. */
export class Wait extends Failure {}
