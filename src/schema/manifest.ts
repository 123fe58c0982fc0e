/** Each definition and field of a game, by path, with everything about it that affects the wire. */
export type Manifest = readonly (readonly [path: string, description: string])[];

const MOST_LISTED = 8;

/** Says how a client's definitions differ from the server's. */
export function describeDifferences(client: Manifest, server: Manifest): string {
  const onClient = new Map(client);
  const onServer = new Map(server);
  const differences: string[] = [];
  const oneSided: string[] = [];
  for (const path of new Set([...onServer.keys(), ...onClient.keys()])) {
    const ours = onClient.get(path);
    const theirs = onServer.get(path);
    if (ours === theirs || oneSided.some((parent) => path.startsWith(`${parent}.`))) continue;
    if (ours === undefined || theirs === undefined) {
      oneSided.push(path);
      differences.push(`${path} is only on the ${ours === undefined ? "server" : "client"}`);
    } else {
      differences.push(`${path} is ${theirs} on the server but ${ours} on the client`);
    }
  }
  const more = differences.length > MOST_LISTED ? `; and ${differences.length - MOST_LISTED} more` : "";
  return `The client's definitions differ from the server's: ${differences.slice(0, MOST_LISTED).join("; ")}${more}`;
}
