// What page_writer.cpp wrote.
//
//   metric      The one to show first
//   complete
//   functions   {kind, name, file, label}; no two have the same label. One that was demangled has
//               a `whole_name` too
//   processes   Their names
//   threads     {process, name, calls_cross, is_sampled}; in a comparison, inputs, with `is_base`
//   comparison  Only for two runs: {base_scale, notices, significant, paired, significant_pairs}.
//               The last three hold functions' indices. `paired` has, by node, the new run's name
//               for a function that was renamed, and `significant_pairs` goes by those names.
//
// Each thread has a tree of stacks, in arrays by node. A parent comes before its children.
//
//   parents     -1 for a root
//   labels      A function's index or, for a root, a thread's
//   lines       Where samples stood; 0 if unknown
//   weights     By metric: nanoseconds or bytes of the node's very stack
//   calls, raised, unfinished    Counts; empty if all are 0

const NONE = -1;
const data = JSON.parse(element("data").textContent);
const isComparison = "comparison" in data;

// A process's box is labelled as a function's is.
const FIRST_PROCESS = data.functions.length;
for (const name of data.processes ?? []) {
  data.functions.push({ kind: "process", name, file: "", label: name });
}
