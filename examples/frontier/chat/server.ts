import type { Server } from "wildwire";
import { onAction } from "../players/actions.ts";
import type { World } from "../world.ts";
import { Said, Say } from "./shared.ts";

export function announce(server: Server, text: string): void {
  server.broadcast(Said, { text });
}

/** Passes each line on to everyone, and says who comes and goes. */
export function addChat({ server }: World): void {
  onAction(server, Say, (speaker, payload) => {
    // Line breaks and changes of writing direction could make a line look like someone else's.
    const text = payload.text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim();
    if (text !== "") server.broadcast(Said, { name: speaker.name, speaker, text });
    return undefined;
  });
  server.onJoin(({ name }) => announce(server, `${name} arrived`));
  server.onLeave(({ name }) => announce(server, `${name} left`));
}
