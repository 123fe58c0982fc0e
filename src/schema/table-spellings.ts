/** A name without what people and exporters vary: case, spaces, underscores and hyphens. */
export function fold(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** Finds which of some names a file means. */
class Spellings {
  private readonly exact: ReadonlySet<string>;
  private readonly folded = new Map<string, string | undefined>();

  constructor(names: Iterable<string>) {
    this.exact = new Set(names);
    for (const name of this.exact) {
      // Names that fold alike must be spelt exactly.
      const key = fold(name);
      this.folded.set(key, this.folded.has(key) ? undefined : name);
    }
  }

  find(text: string): string | undefined {
    return this.exact.has(text) ? text : this.folded.get(fold(text));
  }
}

const known = new WeakMap<object, Spellings>();

/** The spellings of `owner`'s names, worked out once however many cells ask. */
export function spellingsOf(owner: object, names: () => Iterable<string>): Spellings {
  const spellings = known.get(owner) ?? new Spellings(names());
  known.set(owner, spellings);
  return spellings;
}
