// Whose code a function is, going by its file.

const OWN_CODE = "Your code";
const STANDARD_LIBRARY = "Standard library";
const UNKNOWN_CODE = "Unknown";
const STANDARD_PATHS = [
  /^\/<frozen /,
  /\/lib(64)?\/(python|pypy)\d[\d.]*t?\//,
  // On Windows.
  /\/[Pp]ython[^/]*\/Lib\//,
  /\/include\/c\+\+\//,
];
const STANDARD_NAME = /^(\w+ )*(std|__gnu_cxx)::/;

function packageOf({ kind, name, file }) {
  if (kind === "kernel" || kind === "lost") {
    return kind === "kernel" ? "Kernel" : UNKNOWN_CODE;
  }
  const path = `/${bounded(file).replaceAll("\\", "/")}`;
  const installed =
    path.match(/.*\/(?:site-packages|dist-packages|node_modules)\/(@[^/]+\/)?([^/.]+)/);
  if (installed) {
    return (installed[1] ?? "") + installed[2];
  }
  if (STANDARD_PATHS.some((pattern) => pattern.test(path)) || STANDARD_NAME.test(bounded(name))) {
    return STANDARD_LIBRARY;
  }
  if (/^\/+(usr\/(local\/)?)?(include|lib|lib64)\//.test(path) || kind === "native") {
    const library = path.match(/\/include\/([^/.]+)|([^/]+?)\.so[.\d]*$/);
    return library ? library[1] ?? library[2] : kind === "native" ? "Native code" : "System";
  }
  return kind === "python" && /^\/(<.*>)?$/.test(path) ? UNKNOWN_CODE : OWN_CODE;
}
