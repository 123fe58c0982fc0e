/** `data` as far as JSON can hold it. An object loses only the members that it cannot, and `refuse` hears of each. */
export function plainData(data: unknown, refuse: (path: string, why: string) => void): unknown {
  const isPlain = (value: unknown, path: string): boolean => {
    try {
      JSON.stringify(value);
      return true;
    } catch (error) {
      refuse(path, String(error));
      return false;
    }
  };
  if (typeof data !== "object" || data === null || Array.isArray(data) || "toJSON" in data)
    return isPlain(data, "peer.data") ? data : undefined;
  return Object.fromEntries(Object.entries(data).filter(([name, value]) => isPlain(value, `peer.data.${name}`)));
}
