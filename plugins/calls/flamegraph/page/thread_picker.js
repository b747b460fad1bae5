// Fills the list of threads, and returns the roots that each option's value stands for.
function fillThreadPicker(picker) {
  const choices = new Map();
  const option = (name, roots) => {
    const value = choices.size === 0 ? "" : String(choices.size);
    choices.set(value, roots);
    const weight = roots.reduce((sum, root) => sum + stacks.totals[root], 0);
    return new Option(isComparison ? name : `${bounded(name)}: ${formatWeight(weight)}`, value);
  };
  const byProcess = new Map();
  const heaviestFirst = (one, other) => stacks.totals[other] - stacks.totals[one] || one - other;
  for (const root of stacks.roots.filter((node) => stacks.totals[node] > 0).sort(heaviestFirst)) {
    const { process } = stacks.threadOf(root);
    if (!byProcess.has(process)) {
      byProcess.set(process, []);
    }
    byProcess.get(process).push(root);
  }
  const options = document.createDocumentFragment();
  // A profile and a trace may be of the same time, so the two are never added.
  const ofKind = (isSampled) =>
    stacks.roots.filter((root) => stacks.threadOf(root).is_sampled === isSampled);
  const [sampled, traced] = [ofKind(true), ofKind(false)];
  if ([sampled, traced].every((roots) => roots.some((root) => stacks.totals[root] > 0))) {
    options.append(option("All sampled threads", sampled), option("All traced threads", traced));
  } else {
    options.append(option("All threads", stacks.roots));
  }
  // The threads of two runs do not correspond.
  for (const [process, roots] of isComparison ? [] : byProcess) {
    const group = create("optgroup", { label: data.processes[process] });
    if (byProcess.size > 1 && roots.length > 1) {
      group.append(option("Whole process", roots));
    }
    roots.forEach((root) => group.append(option(stacks.threadOf(root).name, [root])));
    options.append(group);
  }
  picker.replaceChildren(options);
  return choices;
}
