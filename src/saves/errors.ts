/**
 * `corrupt`: damaged, or not a save. `newer`: written by a later Wildwire, or with more migrations. `in-use`: another server
 * has it open. `taken`: another has written to it, or it was replaced, while this one ran. `unmapped`: a value no longer fits the
 * definitions. `unavailable`: the disk or the database failed.
 */
export type SaveErrorCode = "corrupt" | "newer" | "in-use" | "taken" | "unmapped" | "unavailable";

/** Why a save could not be opened, read or written. */
export class SaveError extends Error {
  override name = "SaveError";
  readonly code: SaveErrorCode;

  /** @internal */
  constructor(code: SaveErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  // When every address of a name fails, Node's error has a code but no message.
  return error instanceof Error ? error.message || String(Reflect.get(error, "code")) : String(error);
}

/** `error` after a phrase that says what was being done. */
export function explained(phrase: string, error: unknown, otherwise: SaveErrorCode = "unavailable"): SaveError {
  const code = error instanceof SaveError ? error.code : otherwise;
  return new SaveError(code, `${phrase}: ${messageOf(error)}`, { cause: error });
}
