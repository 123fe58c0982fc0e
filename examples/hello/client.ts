import { connect } from "wildwire";
import { Coin, GoTo, game, Player } from "./game.ts";

const PIXELS_PER_METRE = 20;
const client = await connect(game, `ws://${location.host}/play`);
const pen = document.querySelector("canvas")?.getContext("2d");

pen?.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  client.send(GoTo, { target: { x: offsetX / PIXELS_PER_METRE, y: offsetY / PIXELS_PER_METRE } });
});

requestAnimationFrame(function draw() {
  if (!pen) return;
  client.frame();
  pen.reset();
  Object.assign(pen, { font: "bold 28px sans-serif", textAlign: "center", textBaseline: "middle" });
  for (const thing of [...client.query(Coin), ...client.query(Player)]) {
    const { x, y } = client.interpolate(thing, "position");
    pen.fillStyle = thing.is(Player) ? (thing.owned ? "springgreen" : "tomato") : "gold";
    pen.fillText(thing.is(Player) ? `(${thing.score})` : "●", x * PIXELS_PER_METRE, y * PIXELS_PER_METRE);
  }
  requestAnimationFrame(draw);
});
