import { type Choices, UNIMPAIRED } from "./choices.ts";
import { byId, fillTable, setText } from "./elements.ts";
import { colorAt, count, percent, STANDING_COLORS, toggled } from "./format.ts";
import { type Frame, MAX_DELAY_MS, MAX_LOSS, STANDINGS, type WorldView } from "./messages.ts";
import { layerColorAt } from "./painter.ts";

const MAX_LISTED_PLAYERS = 250;

const input = (id: string): HTMLInputElement => byId<HTMLInputElement>(id);

/** The room's menu, and the left-hand column. */
export class Controls {
  private readonly choices: Choices;

  constructor(choices: Choices) {
    this.choices = choices;
    input("delay").max = String(MAX_DELAY_MS);
    input("loss").max = String(MAX_LOSS);
    input("delay").oninput = () => choices.change({ delayMs: input("delay").valueAsNumber });
    input("loss").oninput = () => choices.change({ loss: input("loss").valueAsNumber });
    input("impairs-all").onchange = () => choices.change({ impairsAll: input("impairs-all").checked, ...UNIMPAIRED });
    input("entity-id").onchange = () => choices.change({ entity: input("entity-id").valueAsNumber || undefined });
    input("room").onchange = () => choices.enterWorld(Number(input("room").value));
  }

  showRooms({ rooms, world }: Frame): void {
    const menu = byId<HTMLSelectElement>("room");
    menu.hidden = !rooms?.length;
    for (const [index, { world: id, name, clients }] of (rooms ?? []).entries()) {
      const option = menu.options[index] ?? menu.appendChild(new Option());
      option.value = String(id);
      setText(option, `${name} (${clients})`);
    }
    menu.length = rooms?.length ?? 0;
    if (menu.value !== String(world?.id)) menu.value = String(world?.id);
  }

  show(world: WorldView): void {
    this.showPlayers(world);
    this.showSliders(world);
    this.showTypes(world);
    this.showLayers(world);
  }

  showSliders({ player }: WorldView): void {
    const { delayMs, loss, impairsAll } = this.choices.wish;
    const subject = impairsAll ? "every player" : player?.name;
    const isOn = subject !== undefined && (delayMs > 0 || loss > 0);
    for (const [id, value, text] of [
      ["delay", delayMs, `+${delayMs} ms`],
      ["loss", loss, percent(loss)],
    ] as const) {
      input(id).valueAsNumber = value;
      input(id).disabled = subject === undefined;
      setText(byId(`${id}-value`), text);
    }
    input("impairs-all").checked = impairsAll;
    const note = subject === undefined ? "Choose a player first." : `Acts on ${subject} until this page closes.`;
    setText(byId("impair-note"), note);
    setText(byId("status"), isOn ? `Worsening the network for ${subject}` : "");
  }

  private showPlayers({ players }: WorldView): void {
    const { choices } = this;
    const sought = input("player-filter").value.toLowerCase();
    const found = players.filter(({ name }) => name.toLowerCase().includes(sought)).slice(0, MAX_LISTED_PLAYERS);
    fillTable(
      "players",
      found.map(({ id, name, transport, roundTripMs, loss, bytesPerSecond, isImpaired }) => {
        const chosen = id === choices.wish.player;
        const ping = transport === "away" ? "away" : `${roundTripMs} ms`;
        return {
          key: id,
          cells: [name, ping, loss === undefined ? "–" : percent(loss), (bytesPerSecond / 1000).toFixed(1)],
          title: `${name}, on ${transport}`,
          looks: { chosen, warn: isImpaired, muted: transport === "away" },
          onClick: () => choices.choosePlayer(chosen ? undefined : id),
        };
      }),
    );
  }

  private showTypes({ types, map, player }: WorldView): void {
    const { choices } = this;
    const { hiddenTypes, listedType, entity } = choices.wish;
    fillTable(
      "types",
      types.map((type, index) => {
        const [chosen, muted] = [index === listedType, hiddenTypes.includes(index)];
        const toggle = (): void => choices.change({ hiddenTypes: toggled(hiddenTypes, index) });
        return {
          cells: [type.name, count(type.count), ...(type.hasPlace ? [] : [""])],
          color: colorAt(index),
          looks: { chosen, muted },
          onClick: () => choices.change({ listedType: chosen ? undefined : index }),
          action: type.hasPlace ? { label: muted ? "Show" : "Hide", onClick: toggle } : undefined,
        };
      }),
    );
    byId("listing").hidden = listedType === undefined;
    fillTable(
      "listed",
      map.listed.map(([id, standing]) => ({
        key: id,
        cells: [`#${id}`, player ? STANDINGS[standing] : ""],
        color: player && STANDING_COLORS[standing],
        looks: { chosen: id === entity },
        onClick: () => choices.change({ entity: id }),
      })),
    );
  }

  private showLayers({ layers }: WorldView): void {
    const { choices } = this;
    const { hiddenLayers } = choices.wish;
    byId("layer-section").hidden = layers.length === 0;
    fillTable(
      "layers",
      layers.map(({ name, shapes }, index) => {
        const muted = hiddenLayers.includes(name);
        const onClick = (): void => choices.change({ hiddenLayers: toggled(hiddenLayers, name) });
        return {
          cells: [name, muted ? "" : count(shapes.length)],
          color: layerColorAt(index),
          looks: { muted },
          action: { label: muted ? "Show" : "Hide", onClick },
        };
      }),
    );
  }
}
