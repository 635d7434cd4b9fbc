/**
 * Turns a path of the repository, such as `libs/redis-patterns/src/cache/README.md`, into the URL of
 * that file here. In an installed package, the libraries are in node_modules.
 */
export function locateReadme(path: string): URL {
  const [, library, rest] = /^(?:libs\/)?([^/]+)\/(.*)$/.exec(path)!;
  const entry = import.meta.resolve(
    `@doorbuster/${library === 'load-tests' ? 'load-tests/chaos' : library}`,
  );
  return new URL(entry.slice(0, entry.lastIndexOf('/dist/') + 1) + rest);
}
