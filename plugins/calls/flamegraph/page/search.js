// By function, whether its label or file holds the text, or its name or file matches it as a
// regular expression. So `operator[]` and `^load|save$` both find what they seem to.
function search(text) {
  let pattern = null;
  try {
    pattern = new RegExp(text, "i");
  } catch {
    // It is searched for as plain text alone.
  }
  const wanted = text.toLowerCase();
  const holds = (part) => part.toLowerCase().includes(wanted);
  const matches = data.functions.map(({ name, file, label, whole_name: whole = "" }) =>
    holds(label) || holds(file) || (/[(<]/.test(text) && holds(whole))
    || (pattern !== null && (pattern.test(name) || (file !== "" && pattern.test(file)))));
  return { matches, isPattern: pattern !== null };
}
