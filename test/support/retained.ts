/** Counts the objects, properties and elements that can be reached from `root`. Unlike heap size, it never varies. */
export function countRetained(root) {
  const seen = new Set([root]);
  let count = 0;
  for (const object of seen) {
    if (ArrayBuffer.isView(object)) {
      count += object.length;
      continue;
    }
    const children =
      object instanceof Map || object instanceof Set
        ? [...object.keys(), ...object.values()]
        : Object.values(Object.getOwnPropertyDescriptors(object)).map(({ value }) => value);
    count += 1 + children.length;
    for (const child of children) if (typeof child === "object" && child !== null) seen.add(child);
  }
  return count;
}
