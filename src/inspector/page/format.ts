const PALETTE = ["#62b6ff", "#f78fb3", "#7bdcb5", "#ffd166", "#b69cff", "#ff9666", "#5fd4e6", "#c3d96b"];
export const GREY = "#7d8899";
/** In the order of `STANDINGS`. */
export const STANDING_COLORS = ["#4c5666", "#58d68d", "#ffb84d", "#8f9dff"];

/** Past the palette, hues go round by the golden angle, which keeps neighbours apart. */
export function colorAt(index: number): string {
  if (index < PALETTE.length) return PALETTE[index];
  const channel = (shift: number): string => Math.round(175 + 70 * Math.cos(2.4 * index + shift)).toString(16);
  return `#${channel(0)}${channel(2.1)}${channel(4.2)}`;
}

export const count = (value: number): string => value.toLocaleString("en", { maximumFractionDigits: 2 });
export const countOf = (value: number, one: string, many = `${one}s`): string =>
  `${count(value)} ${value === 1 ? one : many}`;
export const short = (value: number): string =>
  value.toLocaleString("en", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 2 });
export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export function byteRate(bytesPerSecond: number): string {
  if (bytesPerSecond < 1000) return `${Math.round(bytesPerSecond)} B/s`;
  return bytesPerSecond < 1e6
    ? `${(bytesPerSecond / 1000).toFixed(1)} kB/s`
    : `${(bytesPerSecond / 1e6).toFixed(2)} MB/s`;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function toggled<Value>(list: readonly Value[], value: Value): Value[] {
  return list.includes(value) ? list.filter((other) => other !== value) : [...list, value];
}
