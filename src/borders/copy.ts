import type { Replica } from "../client/replica.ts";
import { writeColumn } from "../saves/columns.ts";
import type { Identities } from "../saves/identities.ts";
import { ValueReader, writeValue } from "../saves/values.ts";
import { stampTeleport } from "../store/changes.ts";
import type { Handle } from "../store/handle.ts";
import type { Claim, Follower } from "./intake.ts";

/** What a zone knows of an entity that another owns, or has owned. */
export class Copy implements Follower {
  readonly name: string;
  /** The read-only entity, while there is one. */
  entity: Handle | undefined = undefined;
  readonly claims = new Set<Claim>();
  /** The claim that the entity follows. */
  source: Claim | undefined = undefined;
  /** The zone that owns it, as far as is known. Claims of an earlier term are not believed. */
  zone: number;
  term = 0;
  /** The neighbour whose feed it last followed. */
  via = -1;
  /** Set from when this zone lets it go until the next is heard from: the term that it had here. */
  formerTerm: number | undefined = undefined;
  /** The name of an owner or a parent that is not here. */
  awaited: string | undefined = undefined;
  private readonly identities: Identities;

  constructor(name: string, zone: number, identities: Identities) {
    this.name = name;
    this.zone = zone;
    this.identities = identities;
  }

  /** That of the latest term, and among those one from the owner itself. */
  get bestClaim(): Claim | undefined {
    const rank = ({ description, intake }: Claim): number =>
      2 * description.term + Number(description.zone === intake.zone);
    let best = this.source !== undefined && this.claims.has(this.source) ? this.source : undefined;
    for (const claim of this.claims) if (best === undefined || rank(claim) > rank(best)) best = claim;
    return best !== undefined && best.description.term >= this.term ? best : undefined;
  }

  /** Takes all the claim's values, and from then on its changes. */
  follow(claim: Claim | undefined): void {
    if (claim === this.source) return;
    if (this.source !== undefined) this.source.follower = undefined;
    this.source = claim;
    if (claim === undefined) return;
    claim.follower = this;
    for (const part of (claim.replica._parts ?? [claim.replica]) as Replica[]) {
      if (part === undefined) continue;
      this.moved(part);
      for (const column of part._part.discrete)
        if (column !== part._part.teleports) this.revalued(claim, part, column.at);
    }
  }

  prefetch(): number {
    const { _page: page, _row: row } = this.entity as Handle;
    return page.written + page.parts.length + (page.exact[row * page.part.axes.length] ?? 0);
  }

  moved({ _part: part, _codes: codes, _codesAt: at }: Replica): void {
    const { _page: main, _row: row } = this.entity as Handle;
    const page = main.parts[part.position];
    const { axes } = part;
    page.mark(row, part.type.name);
    for (let i = 0; i < axes.length; i++) page.exact[row * axes.length + i] = axes[i].restore(codes[at + i]);
  }

  revalued({ intake }: Claim, { _part: part, _stored: values }: Replica, at: number): void {
    const entity = this.entity as Handle;
    const column = part.discrete[at];
    const { field, path } = column;
    if (column === part.teleports) {
      if (values[at] !== 0) stampTeleport(entity._page.parts[part.position], entity._row);
      return;
    }
    const theirs = { nameOfId: (id: number) => intake.names.get(id), idOfName: () => 0 };
    const stored = field.holdsEntities
      ? new ValueReader(this.identities).read(field, writeValue(field, values[at], theirs), path)
      : values[at];
    entity._page.store.editCopies(() => writeColumn(entity, column, stored));
  }
}
