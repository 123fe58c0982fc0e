import type { Choices } from "./choices.ts";
import { byId, fillTable, type Row, setText } from "./elements.ts";
import { byteRate, count, countOf, percent, STANDING_COLORS, short } from "./format.ts";
import { type EntityDetails, STANDINGS, type WorldView } from "./messages.ts";
import { verdictOn } from "./verdict.ts";

/** Rows of a name and a value. Those without a value are left out. */
function facts(values: Readonly<Record<string, string | undefined>>): Row[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : { key: name, cells: [name, value] },
  );
}

/** The right-hand column, apart from bandwidth. */
export function showDetails(world: WorldView, choices: Choices): void {
  showPlayer(world, choices);
  showEntity(world, choices);
  showStreams(world);
  showMeasures(world);
}

function showPlayer({ player, map }: WorldView, choices: Choices): void {
  setText(byId("player-title"), player ? `Player ${player.id}: ${player.name}` : "Player");
  const loss = player?.loss === undefined ? "" : `, ${percent(player.loss)} lost`;
  const rows = facts({
    Account: player?.account,
    Link: player && `${player.transport}, ${player.roundTripMs} ms${loss}`,
    Budget: player && byteRate(player.availableBytesPerSecond),
  });
  const entity = player?.viewTarget;
  if (entity !== undefined)
    rows.push({ cells: ["View target", `#${entity}`], onClick: () => choices.change({ entity }) });
  fillTable("player", rows);
  fillTable(
    "standings",
    (player ? [1, 2, 3, 0] : []).map((standing) => ({
      cells: [STANDINGS[standing], count(map.standings[standing])],
      color: STANDING_COLORS[standing],
    })),
  );
}

function showEntity(world: WorldView, { wish }: Choices): void {
  const { entity, types } = world;
  const verdict = byId("verdict");
  const missing = wish.entity === undefined ? "Entity" : `Entity #${wish.entity} does not exist`;
  setText(byId("entity-title"), entity ? `${types[entity.type].name} #${entity.id}` : missing);
  verdict.hidden = entity === undefined;
  setText(verdict, entity ? verdictOn(world, entity) : "");
  verdict.style.setProperty("--color", STANDING_COLORS[entity?.standing ?? 0]);
  fillTable("entity", entity ? entityFacts(world, entity) : []);
  fillTable(
    "fields",
    (entity?.fields ?? []).map(({ name, value, condition }) => {
      const isWithheld = entity?.explanation?.withheldFields.includes(name);
      const note = isWithheld ? `${condition}, so withheld` : condition;
      return { cells: [name, value], note, looks: { muted: isWithheld } };
    }),
  );
}

function entityFacts(
  { tick, tickRate, playerCount }: WorldView,
  { owner, viewerCount, explanation }: EntityDetails,
): Row[] {
  const rows = facts({ Owner: owner, "Relevant to": `${viewerCount} of ${countOf(playerCount, "player")}` });
  if (!explanation?.relevant) return rows;
  const { lastSentAt, waiting, priority, updatesPerSecond } = explanation;
  const last =
    lastSentAt === undefined
      ? waiting
        ? "not yet"
        : "never: it is as in the level"
      : `${(tick / tickRate - lastSentAt).toFixed(1)} s ago`;
  return rows.concat(
    facts({
      "Last sent": `${last}${waiting ? ", more to come" : ""}`,
      Rate: `up to ${count(updatesPerSecond)} a second`,
      Priority: short(priority),
    }),
  );
}

function showStreams({ streams, streamCount }: WorldView): void {
  setText(byId("streams-title"), streamCount > 0 ? `Streams (${count(streamCount)})` : "Streams");
  fillTable(
    "streams",
    streams.map(({ player, name, isUpload, handled, total }) => ({
      cells: [
        `${name} ${isUpload ? "from" : "to"} ${player}`,
        `${count(handled)}${total ? ` of ${count(total)}` : ""}`,
      ],
      share: total ? handled / total : undefined,
    })),
  );
}

function showMeasures({ measures }: WorldView): void {
  fillTable(
    "measures",
    measures.flatMap(({ name, help, kind, value, parts }): Row[] => [
      {
        cells: [name.replaceAll("_", " "), kind === "timing" ? `${short(1000 * value)} ms` : count(value)],
        title: help,
      },
      ...parts
        .filter(([, part]) => part > 0)
        .map(([label, part]) => ({ cells: [label, count(part)], share: part / value, looks: { nested: true } })),
    ]),
  );
}
