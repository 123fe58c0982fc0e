const MAX_NAME_LENGTH = 24;
const DEFAULT_NAME = "Guest";

/** Control characters, line breaks, halves of surrogate pairs, and the marks that reverse the text after them. */
export const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** The name that a client asked for, made short and printable. */
export function guestName(requested = ""): string {
  const shortened = requested.replace(UNPRINTABLE, "").trim().slice(0, MAX_NAME_LENGTH);
  // The cut may have split a surrogate pair.
  return shortened.replace(UNPRINTABLE, "").trim() || DEFAULT_NAME;
}
