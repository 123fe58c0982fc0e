import { control, defineGame, entity, predicted, singleton, t } from "wildwire";

export const Player = entity({
  position: t.position2d(),
  yaw: t.angle(),
  name: t.string({ maxLength: 24 }),
  hue: t.int({ min: 0, max: 359 }),
  score: t.int({ min: 0 }),
});

export const Gem = entity({ position: t.position2d() });

export const Round = singleton({ endsAt: t.float64(), lastWinner: t.string({ maxLength: 24 }) });

/** A client sends only this input. It moves its player at once, and the server has the last word. */
export const Walk = control(Player, {
  input: { x: t.float({ min: -1, max: 1, precision: 0.02 }), y: t.float({ min: -1, max: 1, precision: 0.02 }) },
  predicts: ["position", "yaw"],
});

export const game = defineGame({ entities: { Player, Gem }, singletons: { Round } }, predicted({ Walk }));

/** Where the page finds the game on its own site. */
export const GAME_PATH = "/play";
