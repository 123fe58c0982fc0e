import type { Client } from "wildwire";
import { Move } from "../shared/players.ts";

const REPEAT_MS = 50;

/** Tells the server which keys are held: at once when that changes, and over and over in case a command is lost. */
export function sendInput(client: Client, view: { readonly yaw: number }): void {
  // Codes name places on the keyboard, so the same four keys work in any layout.
  const held = new Set<string>();
  const axis = (plus: string, minus: string): number => Number(held.has(plus)) - Number(held.has(minus));

  function send(): void {
    const sprint = held.has("ShiftLeft") || held.has("ShiftRight");
    client.send(Move, { forward: axis("KeyW", "KeyS"), right: axis("KeyD", "KeyA"), sprint, yaw: view.yaw });
  }

  addEventListener("keydown", ({ code }) => {
    if (held.has(code)) return;
    held.add(code);
    send();
  });
  addEventListener("keyup", ({ code }) => {
    held.delete(code);
    send();
  });
  // A key that is let go in another window sends no keyup here.
  addEventListener("blur", () => {
    held.clear();
    send();
  });
  const timer = setInterval(send, REPEAT_MS);
  client.onDisconnect(() => clearInterval(timer));
}
