import { expect } from "vitest";

/** Expects `holds` to be true of `most`, and false of the next value up. */
export async function expectEdge(most, holds, step = 1) {
  expect({ [most]: await holds(most), [most + step]: await holds(most + step) }).toEqual({
    [most]: true,
    [most + step]: false,
  });
}
