/** Returns a function that gives this process's share of a core since it was last called. */
export function watchCores(): () => number {
  let [usage, sinceMs] = [process.cpuUsage(), performance.now()];
  return () => {
    const { user, system } = process.cpuUsage(usage);
    const cores = (user + system) / 1000 / (performance.now() - sinceMs);
    [usage, sinceMs] = [process.cpuUsage(), performance.now()];
    return cores;
  };
}
