import { openSocket } from "#websocket";
import { BitReader } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { CloseReason, GOODBYE, readGoodbye } from "../link/goodbye.ts";
import { type Answer, encodeGreeting, type Greeting, readAnswer } from "./greeting.ts";
import type { Socket } from "./socket.ts";

export function socketUrl(address: string | URL): URL {
  if (!/^(ws|http)s?:\/\//i.test(String(address))) {
    throw new TypeError('url: it must start with ws://, wss://, http:// or https://, as in "ws://localhost:2567"');
  }
  const url = new URL(address);
  url.protocol = url.protocol.replace("http", "ws");
  // A page's own address may have a fragment, which WebSocket refuses.
  url.hash = "";
  return url;
}

/**
 * Opens a socket and greets the server. Packets can follow the answer at once, so `onAnswer` must take the socket over
 * before it returns. After `onRefusal` the socket is the caller's to close.
 */
export function dial(
  url: URL,
  greeting: Greeting,
  onAnswer: (answer: Answer) => void,
  onRefusal: (reason: CloseReason) => void,
): Socket {
  const socket = openSocket(url, encodeGreeting(greeting));
  socket.readText = (text) => onAnswer(readAnswer(text));
  socket.endpoint = { receive: (packet) => onRefusal(readRefusal(packet)), disconnect: onRefusal };
  return socket;
}

function readRefusal(packet: Uint8Array): CloseReason {
  const reader = new BitReader().load(packet);
  try {
    if (reader.read(8) === GOODBYE) return readGoodbye(reader);
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
  }
  return new CloseReason("malformed", "The server sent neither an answer nor a refusal");
}
