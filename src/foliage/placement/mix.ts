/** Stirs a whole number into a hash, in 32-bit arithmetic that every engine does alike. */
export function mix(hash: number, word: number): number {
  let bits = Math.imul(hash ^ word, 0x85ebca6b) + 0x9e3779b9;
  bits = Math.imul(bits ^ (bits >>> 15), 0xc2b2ae35);
  return (bits ^ (bits >>> 13)) >>> 0;
}

export function mixText(text: string): number {
  let hash = text.length;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}
