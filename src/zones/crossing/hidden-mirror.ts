import { Callbacks } from "../../client/callbacks.ts";
import { Mirror } from "../../client/mirror.ts";
import { References } from "../../client/references.ts";
import type { Game } from "../../schema/game.ts";

/** Tells nobody of anything. */
export class NoCallbacks extends Callbacks {
  constructor(game: Game) {
    super(game.entityTypes, () => {});
  }

  override entered(): void {}
  override left(): void {}
}

class Unresolved extends References {
  override invalidate(): void {}
  override cameOrWent(): void {}
}

/** A mirror that no game sees. It starts without the level, and leaves references in their stored form. */
export class HiddenMirror extends Mirror {
  override readonly references: References = new Unresolved(this, this.callbacks);

  constructor(game: Game, callbacks: Callbacks) {
    super(Object.create(game, { level: { value: [] } }), callbacks);
    this.clear();
  }
}
