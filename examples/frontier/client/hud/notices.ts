import { type Client, CloseReason } from "wildwire";
import { element, make } from "./elements.ts";

/** Says so while the client is away, and when it has closed for good. */
export function showNotices(client: Client): void {
  hide();
  client.onAway(({ code, message }) =>
    show(
      code === "restart" ? `${message}.\nWaiting to rejoin…` : `Lost the connection.\n${message}.\nTrying to get back…`,
    ),
  );
  client.onBack((how) => {
    hide();
    element("comeback").replaceChildren(make("p", "panel", how === "resumed" ? "Resumed" : "Rejoined"));
  });
  client.onDisconnect((reason) => offerReload("Disconnected from the game.", reason));
}

export function offerReload(headline: string, cause: unknown): void {
  const isOutdated = cause instanceof CloseReason && cause.code === "mismatch";
  const detail = cause instanceof Error ? cause.message : String(cause);
  const button = make("button", "", "Reload");
  button.addEventListener("click", () => location.reload());
  show(
    isOutdated ? "The game has been updated.\nReload to play the new version.\n" : `${headline}\n${detail}.\n`,
    button,
  );
  document.exitPointerLock();
}

function show(...contents: (Node | string)[]): void {
  element("notice").replaceChildren(...contents);
  element("notice").hidden = false;
}

function hide(): void {
  element("notice").hidden = true;
}
