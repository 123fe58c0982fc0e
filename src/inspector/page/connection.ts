import { byId, setText } from "./elements.ts";
import { type Frame, TOO_MANY_PAGES, type Wish, WRONG_TOKEN } from "./messages.ts";

const TOKEN_KEY = "wildwire-inspector-token";
const RETRY_MS = 1000;

interface Listener {
  frame(frame: Frame): void;
  lost(): void;
}

/** Asks for the token, and keeps a socket open with it. */
export class Connection {
  private socket: WebSocket | undefined = undefined;
  private readonly listener: Listener;

  constructor(listener: Listener) {
    this.listener = listener;
    const field = byId<HTMLInputElement>("token");
    byId("gate").onsubmit = (event) => {
      event.preventDefault();
      this.open(field.value);
      field.value = "";
    };
    // A page that is kept for the back button would otherwise go on slowing players down.
    addEventListener("pagehide", () => this.socket?.close());
    addEventListener("hashchange", () => this.start());
    this.start();
  }

  send(wish: Wish): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(wish));
  }

  /** A fragment is never sent to a server or in a referrer. It is taken out of the address bar all the same. */
  private start(): void {
    const linked = /^#token=(.+)/.exec(location.hash)?.[1];
    history.replaceState(null, "", location.pathname);
    // Not a query's rules, by which the "+" of a base64 token would be a space.
    const token = linked
      ? new URLSearchParams(`t=${linked.replace(/[+&]/g, encodeURIComponent)}`).get("t")
      : sessionStorage.getItem(TOKEN_KEY);
    if (token) this.open(token);
    else askForToken("");
  }

  private open(token: string): void {
    this.socket?.close();
    const socket = new WebSocket(new URL("live", location.href.replace(/^http/, "ws")));
    this.socket = socket;
    socket.onopen = () => socket.send(token);
    socket.addEventListener("message", () => enter(token), { once: true });
    socket.addEventListener("message", ({ data }) => this.listener.frame(JSON.parse(data)));
    socket.onclose = ({ code }) => {
      if (this.socket !== socket) return;
      this.listener.lost();
      if (code === WRONG_TOKEN) {
        sessionStorage.removeItem(TOKEN_KEY);
        askForToken("That is not the token.");
        return;
      }
      const why = code === TOO_MANY_PAGES ? "Too many pages are open. Waiting…" : "Not connected. Trying again…";
      if (byId("app").hidden) askForToken(why);
      setText(byId("status"), why);
      byId("app").classList.add("stale");
      setTimeout(() => this.socket === socket && this.open(token), RETRY_MS);
    };
  }
}

function enter(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
  byId("gate").hidden = true;
  byId("app").hidden = false;
  byId("app").classList.remove("stale");
}

function askForToken(message: string): void {
  byId("app").hidden = true;
  byId("gate").hidden = false;
  setText(byId("gate-message"), message);
  byId("token").focus();
}
