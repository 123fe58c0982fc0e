import {
  type Client,
  type CloseReason,
  command,
  createServer,
  defineGame,
  entity,
  event,
  type Peer,
  type Server,
  type ServerOptions,
  t,
} from "wildwire";

export const Player = entity({ name: t.string({ maxLength: 24 }) });
export const Say = command({ text: t.string({ maxLength: 20_000 }) }, { maxPerSecond: 1000 });
export const Said = event({ text: t.string({ maxLength: 20_000 }) });
export const Noise = event({ bytes: t.bytes({ maxLength: 8000 }) }, { reliable: false });
export const game = defineGame({ entities: { Player }, commands: { Say }, events: { Said, Noise } });

/** Gives each peer a player, and says back to it what it says. */
export function setUpChat(server: Server): void {
  server.onJoin((peer) => server.spawn(Player, { name: peer.name }, { owner: peer }));
  server.onCommand(Say, (peer, { text }) => peer.send(Said, { text }));
}

export function chatServer(options?: ServerOptions): Server {
  const server = createServer(game, options);
  setUpChat(server);
  return server;
}

export function echo(client: Client, text: string): Promise<string> {
  return new Promise((resolve) => {
    const stop = client.onEvent(Said, (said) => {
      stop();
      resolve(said.text);
    });
    client.send(Say, { text });
  });
}

export function disconnection(client: Client): Promise<CloseReason> {
  return new Promise((resolve) => client.onDisconnect(resolve));
}

export function nextJoin(server: Server): Promise<Peer> {
  return new Promise((resolve) => server.onJoin(resolve));
}

export function nextLeave(server: Server): Promise<CloseReason> {
  return new Promise((resolve) => server.onLeave((_peer, reason) => resolve(reason)));
}

/** Resolves with how the client next comes back. */
export function comeback(client: Client): Promise<string> {
  return new Promise((resolve, reject) => {
    client.onBack(resolve);
    client.onDisconnect(reject);
  });
}

export function absence(client: Client): Promise<CloseReason> {
  return new Promise((resolve) => client.onAway(resolve));
}

/** Resolves in the first tick at which `condition` holds. */
export function tickWhen(server: Server, condition: () => unknown): Promise<void> {
  return new Promise((resolve) => {
    const stop = server.onTick(() => {
      if (!condition()) return;
      stop();
      resolve();
    });
  });
}

/** Has a client say a number each tick. `finish` resolves with what came back, and what should have. */
export function count(server: Server, client: Client) {
  const [said, heard] = [[], []];
  client.onEvent(Said, ({ text }) => heard.push(text));
  const stop = server.onTick(() => {
    said.push(String(said.length));
    client.send(Say, { text: said.at(-1) });
  });
  return async function finish() {
    stop();
    await tickWhen(server, () => heard.at(-1) === said.at(-1));
    return { said, heard };
  };
}
