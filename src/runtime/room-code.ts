/** No two look alike, and without vowels a code is never a word that someone would name a room. */
const ALPHABET = "CDFHJKMNPQRTVWX23456789";
const CODE_LENGTH = 8;
const CODE = new RegExp(`^[${ALPHABET}]{${CODE_LENGTH}}$`);

export function randomCode(): string {
  const draws = crypto.getRandomValues(new Uint32Array(CODE_LENGTH));
  return Array.from(draws, (draw) => ALPHABET[draw % ALPHABET.length]).join("");
}

/** The code that someone typed, whatever its case, spaces and dashes; `undefined` if the text is not shaped like one. */
export function readCode(typed: string): string | undefined {
  const code = typed.replace(/[\s\p{Pd}]/gu, "").toUpperCase();
  return CODE.test(code) ? code : undefined;
}
