// What page_writer.cpp wrote.
//
//   metric, complete
//   functions   {kind, name, file, label}; no two have the same label
//   processes   Their names
//   threads     {process, name, calls_cross}; in a comparison, whole inputs, with `is_base`
//   comparison  Only for two runs: {base_scale, notices, significant: functions' indices}
//
// Each thread has a tree of stacks, in arrays by node. A parent comes before its children.
//
//   parents     -1 for a root
//   labels      A function's index or, for a root, a thread's
//   lines       Where samples stood; 0 if unknown
//   weights     Nanoseconds or bytes of the node's very stack
//   calls       Empty if there are only samples

const NONE = -1;
const data = JSON.parse(element("data").textContent);
const isComparison = "comparison" in data;
