// Before any packet, each side of a WebSocket sends one text message of JSON.
//
//   the client's greeting   { protocol, token?, name?, guest?, tab?, fromTab?, room?, create?, list?, resume?, ticket? }
//   the server's answer     { room?, resume, resumed?, tab?, udp?, entrances? } to let it in, { redirect, tab? } to send
//                           it to another zone, or { rooms } if it asked for the list
//
// To refuse, the server sends a goodbye packet instead of an answer. Unknown keys are ignored.

import { CloseReason } from "../link/goodbye.ts";
import { PROTOCOL_VERSION, versionMismatch } from "../protocol/messages.ts";

const MAX_GREETING_BYTES = 8 * 1024;
const SHORTEST_GUEST_SECRET = 16;

/** Which room a client wants. */
export interface RoomRequest {
  /** A room's name, or a private room's code. */
  readonly room?: string;
  /** `true` asks for a new private room. `false` joins only a room that exists. By default a named room is made on demand. */
  readonly create?: boolean;
}

/** Who a client says it is. */
export interface Credentials {
  /** For the server's auth hook. It is never put in a URL. A function is asked each time that the client connects. */
  readonly token?: string | (() => string | Promise<string>);
  /** The name to play under, if the server agrees. */
  readonly name?: string;
}

export interface Greeting extends RoomRequest {
  readonly token?: string;
  readonly name?: string;
  /** A guest's secret, and which of that secret's players it is. */
  readonly guest?: string;
  readonly tab?: number;
  readonly list?: boolean;
  /** From the last answer, if the client has lost its connection. */
  readonly resume?: string;
  /** From another zone's server, in place of a token. */
  readonly ticket?: string;
  /** From a redirect: the guest's tabs before this one are playing in other zones. */
  readonly fromTab?: number;
}

export interface UdpAddress {
  readonly address: string;
  readonly port: number;
}

/** A named room, as clients see it in the list. */
export interface RoomListing {
  readonly name: string;
  readonly clients: number;
  readonly maxClients: number;
}

export interface Answer {
  readonly room?: string;
  readonly rooms?: unknown;
  /** What to greet with next time. */
  readonly resume?: string;
  readonly resumed?: boolean;
  /** Which of its secret's players a guest is. */
  readonly tab?: number;
  readonly udp?: UdpAddress;
  readonly redirect?: string;
  /** Other servers of the same world. */
  readonly entrances?: readonly string[];
}

const GREETING_TYPES = {
  token: "string",
  name: "string",
  guest: "string",
  tab: "number",
  room: "string",
  create: "boolean",
  list: "boolean",
  resume: "string",
  ticket: "string",
  fromTab: "number",
};
const ANSWER_TYPES = { room: "string", resume: "string", resumed: "boolean", tab: "number", redirect: "string" };
const LISTING_TYPES = { name: "string", clients: "number", maxClients: "number" };

export async function tokenOf({ token }: Credentials): Promise<string | undefined> {
  return typeof token === "function" ? token() : token;
}

export function encodeGreeting(greeting: Greeting): string {
  return checkedSize(JSON.stringify({ protocol: PROTOCOL_VERSION, ...greeting }));
}

export function readGreeting(text: string): Greeting {
  const greeting = parseObject(checkedSize(text), "greeting");
  if (greeting.protocol !== PROTOCOL_VERSION) throw versionMismatch(greeting.protocol);
  checkTypes(greeting, GREETING_TYPES, "greeting");
  if (typeof greeting.guest === "string" && greeting.guest.length < SHORTEST_GUEST_SECRET)
    throw malformed("guestSecret", `needs at least ${SHORTEST_GUEST_SECRET} characters, so that nobody can guess it`);
  return greeting;
}

export function encodeAnswer(answer: Answer): string {
  return JSON.stringify(answer);
}

export function readAnswer(text: string): Answer {
  const answer = parseObject(text, "server's answer");
  checkTypes(answer, ANSWER_TYPES, "server's answer");
  const { entrances = [], udp } = answer;
  if (!Array.isArray(entrances)) throw malformed("list of entrances", "is not a list");
  if (udp !== undefined && !isUdpAddress(udp))
    throw malformed("server's UDP address", "is not an IP address and a port");
  return answer;
}

/** The list in an answer. */
export function readRooms({ rooms = [] }: Answer): RoomListing[] {
  if (!Array.isArray(rooms) || !rooms.every(isObject)) throw malformed("list of rooms", "is not a list of objects");
  for (const listing of rooms) checkTypes(listing, LISTING_TYPES, "list of rooms");
  return rooms as unknown as RoomListing[];
}

function checkedSize(greeting: string): string {
  if (new TextEncoder().encode(greeting).length <= MAX_GREETING_BYTES) return greeting;
  throw new CloseReason("limit", `The greeting is over ${MAX_GREETING_BYTES} bytes; use a shorter token`);
}

export function parseObject(text: string, what: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw malformed(what, "is not JSON");
  }
  if (!isObject(value)) throw malformed(what, "is not a JSON object");
  return value;
}

function checkTypes(object: Record<string, unknown>, types: Record<string, string>, what: string): void {
  for (const [key, type] of Object.entries(types)) {
    if (object[key] !== undefined && typeof object[key] !== type) throw malformed(what, `needs a ${type} as "${key}"`);
  }
}

function isUdpAddress(value: unknown): boolean {
  const { address, port } = Object(value);
  return typeof address === "string" && /^[\da-f.:]+$/i.test(address) && Number.isInteger(port);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function malformed(what: string, fault: string): CloseReason {
  return new CloseReason("malformed", `The ${what} ${fault}`);
}
