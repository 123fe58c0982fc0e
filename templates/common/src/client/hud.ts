import { type Client, type Watch, watch, watchConnection } from "wildwire";
import { Player, Round } from "../shared/game.ts";

const LISTED = 8;

/** With React, give each watch's `subscribe` and `getSnapshot` to `useSyncExternalStore` instead. */
export function showHud(client: Client): void {
  const scores = watch(client, () =>
    client
      .query(Player)
      .sort((a, b) => b.score - a.score)
      .filter((player, place) => place < LISTED || player.owned)
      .map(({ name, hue, score, owned }) => ({ name, hue, score, owned })),
  );
  follow(scores, (players) => {
    const rows = players.map(({ name, hue, score, owned }) => {
      const row = Object.assign(document.createElement("li"), { className: owned ? "own" : "" });
      row.style.setProperty("--hue", String(hue));
      row.append(name, Object.assign(document.createElement("b"), { textContent: score }));
      return row;
    });
    show("scores", ...rows);
  });

  const round = watch(client, () => {
    const { endsAt, lastWinner } = client.state(Round);
    const seconds = Math.max(0, Math.ceil(endsAt - client.serverTime));
    return lastWinner ? `${seconds} s · ${lastWinner} won the last round` : `${seconds} s`;
  });
  follow(round, (text) => show("round", text));

  follow(watchConnection(client), ({ status, closeReason }) => {
    showStatus(status === "away" ? "Reconnecting…" : closeReason && `${closeReason.message}. Reload to play again.`);
  });
}

export function showStatus(text: string | undefined): void {
  show("status", ...(text ? [text] : []));
}

function show(id: string, ...contents: (Node | string)[]): void {
  document.getElementById(id)?.replaceChildren(...contents);
}

function follow<Value>({ subscribe, getSnapshot }: Watch<Value>, draw: (value: Value) => void): void {
  draw(getSnapshot());
  subscribe(draw);
}
