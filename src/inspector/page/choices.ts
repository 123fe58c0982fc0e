import type { Wish } from "./messages.ts";

export const UNIMPAIRED = { delayMs: 0, loss: 0 } as const;

/** What the person at the page has chosen. Every change goes to the server. */
export class Choices {
  wish: Wish = { hiddenTypes: [], hiddenLayers: [], impairsAll: false, ...UNIMPAIRED };
  onChange: () => void = () => {};

  change(changes: Partial<Wish>): void {
    this.wish = { ...this.wish, ...changes };
    this.onChange();
  }

  /** Delay and loss meant for one player never pass to the next. */
  choosePlayer(player: number | undefined): void {
    this.change({ player, ...(!this.wish.impairsAll && UNIMPAIRED) });
  }

  enterWorld(world: number): void {
    this.change({ world, player: undefined, entity: undefined, impairsAll: false, ...UNIMPAIRED });
  }
}
