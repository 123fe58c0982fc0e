import type { Client, ClientEntity, Vec2 } from "wildwire";
import { Gem, Player } from "../shared/game.ts";
import { ARENA_RADIUS, PLAYER_RADIUS, TREES } from "../shared/movement.ts";

const METRES_ACROSS = 24;
const ORIGIN = { x: 0, y: 0 };
const SHADOW = "#10243b33";

/** Returns the function that draws the game. Everything is drawn in metres. */
export function createView(client: Client, canvas: HTMLCanvasElement): (seconds: number) => void {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser cannot draw on a canvas");
  let centre: Vec2 = ORIGIN;

  function resize(): void {
    canvas.width = innerWidth * devicePixelRatio;
    canvas.height = innerHeight * devicePixelRatio;
  }
  addEventListener("resize", resize);
  resize();

  return (seconds) => {
    if (client.viewTarget?.is(Player)) centre = client.interpolate(client.viewTarget, "position");
    const pixelsPerMetre = Math.min(canvas.width, canvas.height) / METRES_ACROSS;
    pen.reset();
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.scale(pixelsPerMetre, pixelsPerMetre);
    pen.translate(-centre.x, -centre.y);

    drawIsland(pen, seconds);
    for (const gem of client.query(Gem)) drawGem(pen, gem.position, 3 * seconds + gem.id);
    for (const player of client.query(Player)) {
      drawPlayer(pen, player, client.interpolate(player, "position"), client.interpolate(player, "yaw"));
    }
  };
}

function drawIsland(pen: CanvasRenderingContext2D, seconds: number): void {
  disc(pen, ORIGIN, ARENA_RADIUS + 1.6 + 0.2 * Math.sin(1.5 * seconds), "#ffffff55");
  disc(pen, ORIGIN, ARENA_RADIUS + 0.9, "#f1e0ae");
  disc(pen, ORIGIN, ARENA_RADIUS, "#74c365");
  for (let radius = ARENA_RADIUS - 2; radius > 3; radius -= 2) {
    disc(pen, ORIGIN, radius, radius % 4 === 0 ? "#7bc96b" : "#74c365");
  }
  disc(pen, ORIGIN, 2, "#e3d3a3");
  for (const { x, y, radius } of TREES) {
    disc(pen, { x: x + 0.3, y: y + 0.3 }, radius, SHADOW);
    disc(pen, { x, y }, radius, "#2c8560");
    disc(pen, { x: x - 0.15, y: y - 0.15 }, 0.65 * radius, "#3a9e6c");
  }
}

function drawGem(pen: CanvasRenderingContext2D, { x, y }: Vec2, phase: number): void {
  const middle = y - 0.15 + 0.1 * Math.sin(phase);
  disc(pen, { x, y: y + 0.35 }, 0.22, SHADOW);
  for (const side of [-1, 1]) {
    pen.beginPath();
    pen.moveTo(x, middle - 0.5);
    pen.lineTo(x + 0.36 * side, middle);
    pen.lineTo(x, middle + 0.5);
    pen.fillStyle = side < 0 ? "#ffe985" : "#f5b81f";
    pen.fill();
  }
}

function drawPlayer(pen: CanvasRenderingContext2D, player: ClientEntity<typeof Player>, at: Vec2, yaw: number): void {
  disc(pen, { x: at.x + 0.15, y: at.y + 0.15 }, PLAYER_RADIUS + 0.1, SHADOW);
  disc(pen, at, PLAYER_RADIUS + 0.1, "white");
  disc(pen, at, PLAYER_RADIUS, `hsl(${player.hue} 85% 62%)`);
  for (const angle of [yaw - 0.6, yaw + 0.6]) {
    disc(pen, { x: at.x - 0.3 * Math.sin(angle), y: at.y - 0.3 * Math.cos(angle) }, 0.09, "#10243b");
  }
  // Browsers lay out very small fonts badly, so the name is drawn in fortieths of a metre.
  pen.save();
  pen.translate(at.x, at.y - 0.9);
  pen.scale(1 / 40, 1 / 40);
  Object.assign(pen, { font: "bold 20px system-ui, sans-serif", textAlign: "center", fillStyle: "#10243b" });
  pen.fillText(player.name, 0, 0);
  pen.restore();
}

function disc(pen: CanvasRenderingContext2D, { x, y }: Vec2, radius: number, color: string): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = color;
  pen.fill();
}
