import { type Client, CloseReason } from "wildwire";
import { addToHud, make, toast } from "../stage/elements.ts";
import "./style.css";

const banner = Object.assign(addToHud("p", "notice"), { role: "alert" });

/** Says so while the client is away, and when it has closed for good. */
export function showNotices(client: Client): void {
  notify();
  client.onAway(({ code, message }) =>
    notify(
      code === "restart" ? `${message}.\nWaiting to rejoin…` : `Lost the connection.\n${message}.\nTrying to get back…`,
    ),
  );
  client.onBack((how) => {
    notify();
    toast(how === "resumed" ? "Resumed" : "Rejoined", "good");
  });
  client.onDisconnect((reason) => offerReload("Disconnected from the game.", reason));
}

export function offerReload(headline: string, cause: unknown): void {
  const isOutdated = cause instanceof CloseReason && cause.code === "mismatch";
  const detail = cause instanceof Error ? cause.message : String(cause);
  const button = make("button", "", "Reload");
  button.addEventListener("click", () => location.reload());
  notify(
    isOutdated ? "The game has been updated.\nReload to play the new version.\n" : `${headline}\n${detail}.\n`,
    button,
  );
  document.exitPointerLock();
}

/** Shows a banner, or with no contents takes it away. */
export function notify(...contents: (Node | string)[]): void {
  banner.replaceChildren(...contents);
}
