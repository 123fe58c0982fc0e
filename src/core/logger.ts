/** What varies, such as a player's name, is in `fields`. The `message` is always the library's or the game's own text. */
export type LogMethod = (fields: Record<string, unknown>, message: string) => void;

/** Where Wildwire's log goes. A pino logger and `console` both fit as they are. An error is in the field `err`. */
export interface Logger {
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}

function toConsole(level: "warn" | "error"): LogMethod {
  return ({ err, source: _, ...fields }, message) =>
    console[level]("wildwire: %s", message, ...(Object.keys(fields).length > 0 ? [fields] : []), ...(err ? [err] : []));
}

/** Shows only what is wrong. */
export const DEFAULT_LOGGER: Logger = { info() {}, warn: toConsole("warn"), error: toConsole("error") };

/** A logger that adds `context` to every entry. */
export function withFields(logger: Logger, context: Record<string, unknown>): Logger {
  return {
    info: (fields, message) => logger.info({ ...context, ...fields }, message),
    warn: (fields, message) => logger.warn({ ...context, ...fields }, message),
    error: (fields, message) => logger.error({ ...context, ...fields }, message),
  };
}
