/** A logger that keeps each entry as one flat object. */
export function recordingLogger() {
  const entries = [];
  const method = (level) => (fields, message) => entries.push({ level, message, ...fields });
  return { logger: { info: method("info"), warn: method("warn"), error: method("error") }, entries };
}
