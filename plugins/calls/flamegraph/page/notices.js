// What the reader must know before trusting the picture.
function showNotices(roots) {
  const notices = [...data.comparison?.notices ?? []];
  if (!data.complete) {
    notices.push("Incomplete: an error or an interruption stopped the reading early.");
  }
  const crossing =
    roots.map((root) => stacks.threadOf(root)).filter((thread) => thread.calls_cross);
  if (crossing.length > 0) {
    const names = crossing.slice(0, 3).map(({ name }) => bounded(name)).join(", ");
    const others = crossing.length > 3 ? ` and ${crossing.length - 3} more` : "";
    const where = isComparison ? "in" : crossing.length > 1 ? "on threads" : "on thread";
    notices.push(`Calls cross ${where} ${names}${others}, as in async code. `
      + "Their callers are inferred from nesting, and may be unrelated calls.");
  }
  element("notices").replaceChildren(...notices.map((text) => create("p", {}, text)));
}
