/** Marks a longest series of `ranks` that rises. When things are reordered, those are the ones that need not move. */
export function longestRise(ranks: readonly number[]): boolean[] {
  /** For each length, where the series of that length with the lowest end ends. */
  const ends: number[] = [];
  const before = new Int32Array(ranks.length);
  for (let i = 0; i < ranks.length; i++) {
    let high = ends.length;
    let low = high > 0 && ranks[ends[high - 1]] < ranks[i] ? high : 0;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (ranks[ends[middle]] < ranks[i]) low = middle + 1;
      else high = middle;
    }
    before[i] = low > 0 ? ends[low - 1] : -1;
    ends[low] = i;
  }
  const isInSeries = new Array<boolean>(ranks.length).fill(false);
  for (let i = ends.at(-1) ?? -1; i >= 0; i = before[i]) isInSeries[i] = true;
  return isInSeries;
}
