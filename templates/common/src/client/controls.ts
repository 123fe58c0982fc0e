import type { Vec2 } from "wildwire";

const held = new Set<string>();
let pointer: Vec2 | undefined;

addEventListener("keydown", ({ code }) => held.add(code));
addEventListener("keyup", ({ code }) => held.delete(code));
addEventListener("blur", () => held.clear());
for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
  addEventListener(type, ({ buttons, clientX, clientY }) => {
    pointer = buttons === 1 ? { x: clientX - innerWidth / 2, y: clientY - innerHeight / 2 } : undefined;
  });
}

/** Where the player wants to go: x is to the right, and y is down the screen. */
export function readControls(): Vec2 {
  if (pointer) {
    const pixels = Math.max(60, Math.hypot(pointer.x, pointer.y));
    return { x: pointer.x / pixels, y: pointer.y / pixels };
  }
  const pressed = (...codes: string[]) => Number(codes.some((code) => held.has(code)));
  return {
    x: pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft"),
    y: pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp"),
  };
}
