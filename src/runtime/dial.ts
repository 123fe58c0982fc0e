import { openSocket } from "#websocket";
import { encodeGreeting, type Greeting } from "./greeting.ts";
import type { Socket } from "./socket.ts";

/** Opens a socket to a server, which sends the greeting as soon as it can. */
export function dial(address: string | URL, greeting: Greeting): Socket {
  if (!/^(ws|http)s?:\/\//i.test(String(address))) {
    throw new TypeError('url: it must start with ws://, wss://, http:// or https://, as in "ws://localhost:2567"');
  }
  const url = new URL(address);
  url.protocol = url.protocol.replace("http", "ws");
  // A page's own address may have a fragment, which WebSocket refuses.
  url.hash = "";
  return openSocket(url, encodeGreeting(greeting));
}
