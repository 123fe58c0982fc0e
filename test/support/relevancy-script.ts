// Does random things to a server through its public API, and notes them in the model's records.

import { KINDS, RULES } from "./relevancy-game.ts";
import { leadsTo, recordOf } from "./relevancy-model.ts";

const RELEVANCIES = ["distance", "distance", "always", "as-owner", "owner-only", "group", "group-only"];
const SPAWNED = [...Object.values(KINDS), KINDS.Unit, KINDS.Unit, KINDS.Weapon, KINDS.Weapon];

const owners = (record) => [record.owner];
const leaders = (record) => [record.parent, record.relevancy === "as-owner" ? record.owner : undefined];

/** A value of a kind of field, made from a whole number. */
export function valueFrom(kind, number, bytes = 20) {
  if (kind === "list") return Array.from({ length: 1 + (number % 5) }, (_, i) => number + i);
  if (kind === "blob") return new Uint8Array(bytes).map((_, i) => number >> (i & 8));
  return number;
}

export class Script {
  records = [];
  /** Each has a `peer`, and the `target` and `viewpoint` that it looks from. */
  players = [];
  drifting = new Map();

  constructor(server, random, blobBytes = [2, 20, 20, 600, 3000]) {
    this.blobBytes = blobBytes;
    this.server = server;
    this.random = random;
    this.groups = [0, 1].map(() => ({ group: server.createGroup(), players: new Set() }));
    const markOf = (peer, entity) =>
      this.records.find((record) => record.entity === entity)?.marks.get(this.playerOf(peer));
    for (const kind of Object.values(KINDS)) {
      const { definition, name, fields } = kind;
      for (const entity of server.query(definition)) this.records.push(recordOf(kind, entity, true));
      for (const field of Object.keys(fields).filter((field) => fields[field].includes("byRule"))) {
        server.setFieldRule(definition, field, (peer, entity) => markOf(peer, entity) === "show", {
          everySeconds: Infinity,
        });
      }
      if (!(name in RULES)) continue;
      const { onlyHides, ifMarked } = RULES[name];
      const rule = (peer, entity, byDefault) =>
        markOf(peer, entity) ? ifMarked(byDefault, markOf(peer, entity)) : byDefault;
      server.setRelevancyRule(definition, rule, { onlyHides, everySeconds: random.pick([0.3, Infinity]) });
    }
    server.onJoin((peer) => {
      const player = { peer };
      this.players.push(player);
      if (random.chance(0.8)) this.lookFrom(player, this.spawn(KINDS.Unit, player));
    });
    server.onLeave((peer) => {
      this.players = this.players.filter((player) => player.peer !== peer);
    });
  }

  playerOf(peer) {
    return this.players.find((player) => player.peer === peer);
  }

  get living() {
    this.records = this.records.filter(({ entity }) => entity.alive);
    return this.records;
  }

  /** One tick's worth, to be run from `onTick`. */
  play(actions) {
    for (let left = actions; left > this.random.next(); left--) this.act();
    for (const [{ entity }, [dx, dz]] of this.drifting) {
      if (entity.alive) entity.position = { x: entity.position.x + dx, y: 0, z: entity.position.z + dz };
    }
    // A query brings attached entities to their places.
    this.server.query(KINDS.Unit.definition, { near: { x: 0, y: 0, z: 0 }, radius: 0 });
    for (const player of this.players) {
      const { entity } = player.target ?? {};
      if (entity?.alive && "position" in entity) player.viewpoint = { ...entity.position };
      else player.viewpoint = player.point ?? player.viewpoint;
    }
  }

  point() {
    return { x: this.random.between(-110, 110), y: 0, z: this.random.between(-110, 110) };
  }

  spawn(kind = this.random.pick(SPAWNED), owner = this.ownerFor(kind)) {
    const values = kind.fields.position ? { position: this.point() } : {};
    const entity = this.server.spawn(kind.definition, values, { owner: owner?.peer ?? owner?.entity });
    const record = { ...recordOf(kind, entity), owner };
    this.records.push(record);
    this.write(record, 0.5);
    return record;
  }

  ownerFor(kind) {
    if (kind === KINDS.Weapon) return this.random.pick(this.living);
    return this.random.chance(0.15) ? this.random.pick(this.players) : undefined;
  }

  write({ kind, entity }, share = 0.3) {
    const { random } = this;
    for (const [field, [value]] of Object.entries(kind.fields)) {
      if (value === "position" || !random.chance(share)) continue;
      if (value === "ref") entity[field] = random.pick(this.living).entity;
      else entity[field] = valueFrom(value, Math.floor(random.between(0, 1000)), random.pick(this.blobBytes));
    }
  }

  lookFrom(player, record) {
    player.target = record;
    player.point = record ? undefined : this.point();
    if (record) player.peer.viewTarget = record.entity;
    else player.peer.viewFrom(player.point);
  }

  act() {
    const { random, server, living } = this;
    if (living.length < 8 || (living.length < 60 && random.chance(0.1))) return void this.spawn();
    const record = random.pick(living);
    const other = random.pick(living);
    const player = random.pick(this.players);
    const group = random.pick(this.groups);
    const { entity } = record;
    const maybe = (value) => (random.chance(0.7) ? value : undefined);
    const set = (name, value, given = value) => {
      entity.net[name] = given;
      record[name] = value;
    };
    const general = [
      () => this.write(record),
      () => this.write(record),
      () => this.write(record),
      () => server.despawn(entity),
      () => set("hidden", random.chance(0.4)),
      () => {
        const relevancy = random.pick(RELEVANCIES);
        if (relevancy !== "as-owner" || !leadsTo(record.owner, record, leaders)) set("relevancy", relevancy);
      },
      () => {
        const owner = random.pick([undefined, other, other, player]);
        if (leadsTo(owner, record, owners) || (record.relevancy === "as-owner" && leadsTo(owner, record, leaders)))
          return;
        entity.owner = owner?.peer ?? owner?.entity;
        record.owner = owner;
      },
      () => {
        record.parent = leadsTo(other, record, leaders) ? undefined : maybe(other);
        if (record.parent) entity.net.attachTo(other.entity, { x: 1, y: 0, z: 2 });
        else entity.net.detach();
      },
      ...[
        ["instigator", maybe(other), "entity"],
        ["controller", maybe(player), "peer"],
        ["group", maybe(group), "group"],
      ].map(([name, value, real]) => () => {
        entity.net[name] = value?.[real];
        record[name] = value;
      }),
      () => set("updatesPerSecond", random.pick([2, 10, Infinity])),
      () => {
        const dormancy = random.pick(["awake", "never", "dormant", "dormant"]);
        if (dormancy === "dormant" && record.dormancy === "never") return;
        set("dormancy", dormancy);
        record.dormantFor.clear();
      },
      () => {
        entity.net.flush();
        if (record.dormancy === "initial") record.dormancy = "dormant";
      },
    ];
    const withPlace = [
      () => Object.assign(entity, { position: this.point() }),
      () => server.teleport(entity, this.point()),
      () => this.drifting.set(record, [random.between(-1, 1), random.between(-1, 1)]),
      () => this.drifting.delete(record),
      () => set("cullDistance", random.pick([20, 90, 200, Infinity])),
    ];
    const withPlayer = [
      () => this.lookFrom(player, maybe(record)),
      () => {
        const change = group.players.has(player) ? "delete" : "add";
        group.players[change](player);
        group.group[change](player.peer);
      },
      ...[entity, player?.peer, undefined].map((subject) => () => {
        record.marks.set(player, random.pick(["show", "show", "hide", undefined]));
        server.invalidate(subject);
      }),
      () => {
        if (record.dormancy === "dormant" || record.dormancy === "never") return;
        const isDormant = !record.dormantFor.has(player);
        entity.net.setDormantFor(player.peer, isDormant);
        record.dormantFor[isDormant ? "add" : "delete"](player);
        record.dormancy = "awake";
      },
    ];
    random.pick([...general, ...("position" in entity ? withPlace : []), ...(player ? withPlayer : [])])();
  }
}
