/** In bytes, after a full collection. */
export type Memory = Readonly<Record<"heap" | "buffers" | "wasm" | "rss", number>>;

export interface Growth {
  readonly kind: keyof Memory;
  readonly middleBytes: number;
  readonly lastBytes: number;
  readonly isFlat: boolean;
}

/** The allocators behind the last two never give back, so those follow the busiest moment so far. */
const MAX_GROWTH: Memory = { heap: 0.05, buffers: 0.05, wasm: 0.1, rss: 0.1 };

const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The first third of a run fills the world and the caches. The last third must then be no larger than the middle one. */
export function growthOf(samples: readonly Memory[]): Growth[] {
  const third = Math.floor(samples.length / 3);
  return (Object.keys(MAX_GROWTH) as (keyof Memory)[]).map((kind) => {
    const bytes = samples.map((sample) => sample[kind]);
    const [middleBytes, lastBytes] = [median(bytes.slice(third, -third)), median(bytes.slice(-third))];
    return { kind, middleBytes, lastBytes, isFlat: lastBytes <= middleBytes * (1 + MAX_GROWTH[kind]) };
  });
}
