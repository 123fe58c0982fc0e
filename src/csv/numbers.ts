import { show } from "../core/errors.ts";

export type DecimalMark = "." | ",";

/** Digits, perhaps in groups of three (or of two, as in India) that one separator parts; a fraction; an exponent. */
function numberPattern(mark: DecimalMark): RegExp {
  const separator = `[${mark === "." ? "," : "."}'’ \u00a0\u202f]`;
  const whole = String.raw`\d*|[1-9]\d{0,2}(${separator})(?:\d{3}\1)*\d{3}|[1-9]\d?(${separator})(?:\d{2}\2)+\d{3}`;
  return new RegExp(String.raw`^[-+−]?(?=[${mark}]?\d)(?:${whole})(?:[${mark}]\d*)?(?:e[-+]?\d+)?$`, "i");
}

const PATTERNS = { ".": numberPattern("."), ",": numberPattern(",") };

/** The number that `text` is if `mark` is its decimal mark. */
function reading(text: string, mark: DecimalMark): number | undefined {
  if (!PATTERNS[mark].test(text)) return undefined;
  const bare = text.replace("−", "-").replace(mark === "." ? /[^\d.e+-]/gi : /[^\d,e+-]/gi, "");
  return Number(bare.replace(",", "."));
}

/** Reads one file's numbers. A cell such as 1,250 has two readings, and the file's other numbers say which is meant. */
export class NumberReader {
  private readonly marks = new Set<DecimalMark>();
  private readonly stated: DecimalMark | undefined;
  private readonly presumed: DecimalMark | undefined;

  /** `presumed` settles fractions in a file whose numbers show neither mark. */
  constructor(stated: DecimalMark | undefined, presumed?: DecimalMark) {
    this.stated = stated;
    this.presumed = presumed;
  }

  /** Notes which decimal mark a cell shows. All cells come here before any is read. */
  learn(text: string): void {
    const fitsPoint = PATTERNS["."].test(text);
    if (fitsPoint !== PATTERNS[","].test(text)) this.marks.add(fitsPoint ? "." : ",");
  }

  read(text: string, isWhole: boolean, path: string): number {
    const withPoint = this.stated === "," ? undefined : reading(text, ".");
    const withComma = this.stated === "." ? undefined : reading(text, ",");
    if (withPoint === undefined || withComma === undefined || withPoint === withComma) {
      const value = withPoint ?? withComma;
      if (value !== undefined) return value;
      const rule = this.stated === undefined ? "" : ` with "${this.stated}" as its decimal mark`;
      throw new TypeError(`${path}: ${show(text)} is not a number${rule}`);
    }
    if (this.marks.size === 1) return this.marks.has(".") ? withPoint : withComma;
    const isPresumed = this.marks.size === 0 && this.presumed !== undefined && text.includes(this.presumed);
    if (isWhole) {
      const wholes = [withPoint, withComma].filter(Number.isInteger);
      if (wholes.length === 1 && !isPresumed) return wholes[0];
    } else if (isPresumed) {
      return this.presumed === "." ? withPoint : withComma;
    }
    throw new RangeError(
      `${path}: ${show(text)} could be ${withPoint} or ${withComma}; pass { decimalMark: "." } for the first, or "," for the second`,
    );
  }
}
