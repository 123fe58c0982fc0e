import { randomUUID } from "node:crypto";
import type { NatsConnection, NodeConnectionOptions } from "@nats-io/transport-node";
import { type Bus, MAX_BUS_MESSAGE_BYTES } from "../borders/bus.ts";
import { missingPeer } from "../core/errors.ts";
import type { Logger } from "../core/logger.ts";
import { messageOf } from "../saves/errors.ts";
import type { NatsOptions } from "./options.ts";

/** A server that has stopped answering is given up within 4 s, which bounds what can pile up for it. */
const PERSISTENCE = {
  pingInterval: 1000,
  maxPingOut: 3,
  maxReconnectAttempts: -1,
  reconnectTimeWait: 250,
  ignoreAuthErrorAbort: true,
  timeout: 5000,
};

/** The client ignores a URL's credentials and its `tls:` scheme, and would connect without them. */
function optionsOf(given: string | NatsOptions): NatsOptions {
  if (typeof given !== "string") return given;
  if (!/^(nats|tls):\/\//.test(given) || !URL.canParse(given))
    throw new TypeError('nats: give a URL such as "nats://user:password@host:4222", or options with servers');
  const { host, protocol, username, password } = new URL(given);
  const [name, pass] = [username, password].map(decodeURIComponent);
  const credentials = pass !== "" ? { user: name, pass } : name !== "" ? { token: name } : {};
  return { servers: host, ...credentials, ...(protocol === "tls:" && { tls: {} }) };
}

/** One process's connection to NATS, which comes back by itself. */
export class Nats {
  private isConnected = true;
  private hasRefused = false;
  private readonly connection: NatsConnection;
  private readonly logger: Logger;

  constructor(connection: NatsConnection, logger: Logger) {
    this.connection = connection;
    this.logger = logger;
    void this.followStatus();
    // As when an authenticator throws.
    void connection.closed().then((err) => err && logger.error({ err }, "NATS is gone for good; restart this process"));
  }

  /** Each zone of a world has a subject. `world` keeps apart those that share a NATS server. */
  busFor(world: string, zone: string): Bus {
    const subjectOf = (name: string): string => `wildwire.${world}.${Buffer.from(name).toString("base64url")}`;
    return {
      send: (to, bytes) => {
        // The client would keep it until it is back, and then drop it.
        if (!this.isConnected) return;
        try {
          this.connection.publish(subjectOf(to), bytes);
        } catch (err) {
          // As for a message over the server's max_payload. Any message may be lost, but no tick may be.
          if (!this.hasRefused) this.logger.error({ err }, "NATS refused something");
          this.hasRefused = true;
        }
      },
      listen: (receive) => {
        const subscription = this.connection.subscribe(subjectOf(zone), {
          callback: (error, message) => void (error === null && receive(message.data)),
        });
        return () => subscription.unsubscribe();
      },
    };
  }

  close(): Promise<void> {
    this.isConnected = false;
    return this.connection.close();
  }

  private async followStatus(): Promise<void> {
    const { logger } = this;
    for await (const status of this.connection.status()) {
      if (status.type === "disconnect") logger.warn({}, "NATS is away");
      if (status.type === "reconnect") logger.info({}, "NATS is back");
      if (status.type === "error") logger.error({ err: status.error }, "NATS refused something");
      if (status.type === "disconnect" || status.type === "reconnect") this.isConnected = status.type === "reconnect";
    }
  }
}

/** With either fault, the zone would be served and never link. A server only refuses a subject some time after it is used. */
async function checkServer(connection: NatsConnection): Promise<void> {
  const maxBytes = connection.info?.max_payload ?? Infinity;
  if (maxBytes < MAX_BUS_MESSAGE_BYTES)
    throw new Error(`its max_payload is ${maxBytes} bytes; raise that to at least ${MAX_BUS_MESSAGE_BYTES}`);
  const subject = `wildwire.check.${randomUUID()}`;
  const echoes = connection.subscribe(subject, { max: 1, timeout: PERSISTENCE.timeout });
  connection.publish(subject);
  try {
    for await (const _echo of echoes);
  } catch (cause) {
    throw new Error(
      `a message to itself did not come (${messageOf(cause)}); allow it to publish and subscribe to wildwire.>`,
    );
  }
}

export async function connectNats(given: string | NatsOptions, logger: Logger): Promise<Nats> {
  const { connect } = await import("@nats-io/transport-node").catch((cause: unknown) => {
    throw missingPeer("cluster", "@nats-io/transport-node", cause);
  });
  const options = { name: "wildwire", ...PERSISTENCE, ...optionsOf(given) } as NodeConnectionOptions;
  const connection = await connect(options).catch((cause: unknown) => {
    throw new Error(`Cannot connect to NATS: ${messageOf(cause)}`, { cause });
  });
  try {
    await checkServer(connection);
  } catch (cause) {
    await connection.close();
    throw new Error(`Cannot use NATS: ${messageOf(cause)}`, { cause });
  }
  return new Nats(connection, logger);
}
