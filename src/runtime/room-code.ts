/** No two look alike, and without vowels a code is never a word that someone would name a room. */
const ALPHABET = "CDFHJKMNPQRTVWX23456789";
const CODE_LENGTH = 8;
const CODE = new RegExp(`^[${ALPHABET}]{${CODE_LENGTH}}$`);

/** Fills an array with random numbers, and returns it. */
export type Draw = (numbers: Uint32Array<ArrayBuffer>) => Uint32Array;

export function randomCode(draw: Draw = (numbers) => crypto.getRandomValues(numbers)): string {
  return Array.from(draw(new Uint32Array(CODE_LENGTH)), (number) => ALPHABET[number % ALPHABET.length]).join("");
}

/** The code that someone typed, whatever its case, spaces and dashes; `undefined` if the text is not shaped like one. */
export function readCode(typed: string): string | undefined {
  const code = typed.replace(/[\s\p{Pd}]/gu, "").toUpperCase();
  return CODE.test(code) ? code : undefined;
}
