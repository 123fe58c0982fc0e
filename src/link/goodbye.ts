// The last packet of a connection. Its layout never changes, so that any version can tell another why it is refused.
//
//   8 bits   GOODBYE
//   text     code
//   text     message

import { type BitReader, BitWriter } from "../core/bit-stream.ts";

export const GOODBYE = 0xff;
const MAX_MESSAGE_LENGTH = 360;

export type CloseCode =
  /** This side, or the other, chose to leave. */
  | "left"
  /** The transport closed without a reason. */
  | "lost"
  | "timeout"
  | "kicked"
  /** The same account logged in again. */
  | "replaced"
  /** The account is already playing. */
  | "duplicate"
  | "shutdown"
  /** The server closed, and expects to be back. */
  | "restart"
  /** The server, the room or the list of rooms has no space. */
  | "full"
  | "unauthorised"
  | "no-such-room"
  /** Client and server have different definitions, or different versions of the protocol. */
  | "mismatch"
  | "malformed"
  /** A limit on rate or on queued data was passed. */
  | "limit"
  /** The server failed while admitting the client. */
  | "error";

/** Why a connection ended or was refused. */
export class CloseReason extends Error {
  override name = "CloseReason";
  readonly code: CloseCode;

  constructor(code: CloseCode, message: string) {
    super(message);
    this.code = code;
  }
}

export interface CloseOptions {
  /** Tells clients `"restart"` instead of `"shutdown"`, so that they keep trying to join again. */
  readonly restart?: boolean;
}

export function shutdownReason(message: string | undefined, { restart = false }: CloseOptions = {}): CloseReason {
  if (restart) return new CloseReason("restart", message ?? "The server is restarting");
  return new CloseReason("shutdown", message ?? "The server has shut down");
}

export function connectionLost(detail?: string): CloseReason {
  return new CloseReason("lost", `The connection was lost${detail ? ` (${detail})` : ""}`);
}

export function encodeGoodbye(reason: CloseReason): Uint8Array {
  const writer = new BitWriter();
  writer.write(GOODBYE, 8);
  writer.writeText(reason.code);
  writer.writeText(reason.message.slice(0, MAX_MESSAGE_LENGTH));
  return writer.view();
}

/** Reads what follows the first byte. */
export function readGoodbye(reader: BitReader): CloseReason {
  return new CloseReason(reader.readText(32) as CloseCode, reader.readText(3 * MAX_MESSAGE_LENGTH));
}
