import type { EntityData, EntryData, Row } from "../saves/format.ts";
import type { Game } from "../schema/game.ts";
import { MirroredSetDefinition } from "../streams/definitions.ts";

/** A record, with the zone that wrote it and the one that a new map gives it to. */
export interface Moving extends Row {
  readonly from: string;
  readonly to: string;
}

/**
 * Sends each section that an entity names as its own, such as a wall's damage, to that entity's new zone. Each zone has
 * numbered its own, so all get new numbers. Returns what takes the place of each record that changes.
 */
export function moveOwnedSections(game: Game, zones: readonly string[], rows: readonly Moving[]): Map<Moving, Moving> {
  const moved = new Map<Moving, Moving>();
  for (const { name, definition } of game.streams) {
    const field = definition instanceof MirroredSetDefinition ? definition.options.sectionField : undefined;
    if (field === undefined) continue;
    const sections = new Map<string, { readonly number: number; to?: string }>();
    const entries = rows
      .filter(({ type }) => type === name)
      .map((row) => {
        const data: EntryData = JSON.parse(row.data);
        const section = sections.get(`${data.section} ${row.from}`) ?? { number: sections.size + 1 };
        sections.set(`${data.section} ${row.from}`, section);
        return { row, data, section };
      });
    for (const row of rows.filter(({ data }) => data.includes(JSON.stringify(field)))) {
      const data: Partial<EntityData> = JSON.parse((moved.get(row) ?? row).data);
      if (!data.fields?.[field]) continue;
      const section = sections.get(`${data.fields[field]} ${row.from}`);
      if (section !== undefined) section.to = row.to;
      data.fields[field] = section?.number ?? 0;
      moved.set(row, { ...row, data: JSON.stringify(data) });
    }
    for (const { row, data, section } of entries) {
      const { number, to = zones[0] } = section;
      const key = row.id.slice(`${name}/${data.section}/`.length).replace(/@\d+$/, "");
      const id = `${name}/${number}/${key}${to === zones[0] ? "" : `@${zones.indexOf(to)}`}`;
      moved.set(row, { ...row, id, to, data: JSON.stringify({ ...data, section: number }) });
    }
  }
  return moved;
}
