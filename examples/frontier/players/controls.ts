import type { GivenInput } from "wildwire";
import { describeKey } from "../stage/keys.ts";
import type { Walk } from "./shared.ts";

/** Returns a function that says what the player is doing now. */
export function watchControls(view: { readonly yaw: number }): () => GivenInput<typeof Walk> {
  // Codes name places on the keyboard, so the same four keys work in any layout.
  const held = new Set<string>();
  // A tap can be over before the next frame.
  const tapped = new Set<string>();
  const isDown = (code: string): boolean => held.has(code) || tapped.has(code);
  const axis = (plus: string, minus: string): number => Number(isDown(plus)) - Number(isDown(minus));

  describeKey("Move", "WASD", "walk");
  describeKey("Move", "Shift", "run");
  describeKey("Move", "Space", "jump");
  addEventListener("keydown", (event) => {
    // Space would also press the button that has the focus, or scroll a list.
    if (event.code === "Space") event.preventDefault();
    held.add(event.code);
    tapped.add(event.code);
  });
  addEventListener("keyup", ({ code }) => held.delete(code));
  // A key that is let go in another window sends no keyup here.
  addEventListener("blur", () => held.clear());

  return () => {
    const sprint = isDown("ShiftLeft") || isDown("ShiftRight");
    const input = {
      forward: axis("KeyW", "KeyS"),
      right: axis("KeyD", "KeyA"),
      sprint,
      jump: isDown("Space"),
      yaw: view.yaw,
    };
    tapped.clear();
    return input;
  };
}
