import { setting, show } from "../core/errors.ts";
import { DEFAULT_LOGGER, type Logger } from "../core/logger.ts";
import { checkedBudget } from "./sending/budget.ts";

const SECOND_LOGINS = ["replace", "refuse", "allow"] as const;
/** Ticks are sent as 16 bits, so a client that missed more than this many could not tell which is meant. */
const LONGEST_ABSENCE_TICKS = 32_000;

export interface ServerOptions {
  /** Ticks a second, from 1 to 240 (default 30). */
  readonly tickRate?: number;
  /** Clients beyond this many, counting those still in the handshake, are refused (default 256). */
  readonly maxClients?: number;
  /** The most that each client is sent in a second (default 256,000). Beyond it, priority decides what waits. */
  readonly budgetBytesPerSecond?: number;
  /** A client that acknowledges nothing for this long has lost its connection (default 15). */
  readonly timeoutSeconds?: number;
  /** How long a peer that has lost its connection is kept, so that its client can resume (default 60). */
  readonly resumeSeconds?: number;
  /** When an account that is playing logs in again: close the first client (the default), the second, or neither. */
  readonly secondLogin?: (typeof SECOND_LOGINS)[number];
  /** A client that has not shown matching definitions after this long is dropped (default 5). */
  readonly handshakeSeconds?: number;
  /** The number of the tick before the first, to carry on from an earlier server's clock (default 0). */
  readonly startTick?: number;
  /** Such as a pino logger, or `console`. By default, warnings and errors go to the console and the rest nowhere. */
  readonly logger?: Logger;
}

export type ServerSettings = Required<ServerOptions>;

export function serverSettings(options: ServerOptions): ServerSettings {
  const tickRate = setting("tickRate", options.tickRate, 30, 1, 240);
  const timeoutSeconds = setting("timeoutSeconds", options.timeoutSeconds, 15, 1, 120);
  const mostResumeSeconds = Math.floor(LONGEST_ABSENCE_TICKS / tickRate - timeoutSeconds);
  const { secondLogin = "replace" } = options;
  if (!SECOND_LOGINS.includes(secondLogin)) {
    throw new RangeError(`secondLogin: ${show(secondLogin)} is not one of ${SECOND_LOGINS.join(", ")}`);
  }
  return {
    tickRate,
    budgetBytesPerSecond: checkedBudget(options.budgetBytesPerSecond),
    maxClients: setting("maxClients", options.maxClients, 256, 1, 65_536),
    timeoutSeconds,
    resumeSeconds: setting(
      "resumeSeconds",
      options.resumeSeconds,
      Math.min(60, mostResumeSeconds),
      0,
      mostResumeSeconds,
    ),
    secondLogin,
    handshakeSeconds: setting("handshakeSeconds", options.handshakeSeconds, 5, 0.1, 120),
    startTick: Math.floor(setting("startTick", options.startTick, 0, 0, 2 ** 48)),
    logger: options.logger ?? DEFAULT_LOGGER,
  };
}
