import { type Client, createServer, defineGame, entity, t } from "wildwire";
import { abilitySystem, predictAbilities, serveAbilities } from "wildwire/abilities";

const combat = abilitySystem({
  attributes: { health: { initial: 1, max: "maxHealth" }, maxHealth: { initial: 1 } },
  tags: ["State.Stunned.Hard"],
});
const Hero = entity({ name: t.string(), ...combat.fields({ attributes: { health: 5 }, tags: ["State.Stunned"] }) });
const Slash = combat.timeline({ seconds: 1, marks: { hit: 0.5 } });

// @ts-expect-error A bound names an attribute.
abilitySystem({ attributes: { health: { initial: 1, max: "most" } } });
// @ts-expect-error There is no such attribute.
combat.effect({ add: { mana: 1 } });
// @ts-expect-error There is no such tag.
combat.effect({ requires: { none: ["State.Wet"] } });
// @ts-expect-error An amount's actors are typed too.
combat.effect({ add: { health: ({ target }) => target.attribute("mana") } });

combat.ability({
  blockedBy: { any: ["State", "State.Dead", "State.Stunned.Hard"] },
  state: () => ({ uses: 0 }),
  *run(swing) {
    swing.state.uses++;
    const playback = swing.play(Slash);
    yield* playback.until("hit");
    // @ts-expect-error There is no such mark.
    yield* playback.until("miss");
    (yield* swing.input()) satisfies boolean;
    swing.actor.as(Hero)?.name satisfies string | undefined;
    const { hits } = yield* swing.target({ shape: "ray", rangeMetres: 1, confirm: (shot) => shot.hits.length > 0 });
    hits[0].actor?.attribute("health") satisfies number | undefined;
    // @ts-expect-error A cone needs its angle.
    yield* swing.target({ shape: "cone", rangeMetres: 1 });
    // @ts-expect-error Code that both sides run cannot set an attribute.
    swing.actor.setBase("health", 1);
  },
});

const server = createServer(defineGame(combat.define({ Hero, Slash })));
const hero = server.spawn(Hero);
serveAbilities(server, combat).of(hero).setBase("health", 1);
// @ts-expect-error An attribute is changed through its actor.
hero.health = 1;

declare const client: Client;
// @ts-expect-error Only the server grants.
predictAbilities(client, combat).own?.grant;
