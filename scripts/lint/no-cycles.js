import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

// Text, not syntax trees: following each import through a parser would take longer than all of lint.
const IMPORT = /(?:\bfrom |\bimport[ (])'([^']+)'/g;

/** @type {Map<string, string[]>} */
const importsByFile = new Map();

/**
 * No file imports itself through others, even for types. A component may still render itself.
 * @type {import('eslint').Rule.RuleModule}
 */
export const noCycles = {
  create({ cwd, filename, sourceCode, report }) {
    /** @type {(file: string, specifier: string) => string[]} */
    const resolve = (file, specifier) => {
      const aliased = specifier.replace('#protocol', '$lib/protocol').replace('$lib', 'src/lib');
      const path = join(specifier.startsWith('.') ? dirname(file) : cwd, aliased);
      const source = path.endsWith('.svelte') && existsSync(path) ? path : `${path}.ts`;
      return source !== file && existsSync(source) ? [source] : [];
    };

    /** @type {(file: string) => string[]} */
    const importsOf = (file) => {
      const imports =
        importsByFile.get(file) ??
        [...readFileSync(file, 'utf8').matchAll(IMPORT)].flatMap(([, name = '']) =>
          resolve(file, name),
        );
      importsByFile.set(file, imports);
      return imports;
    };

    /** @type {(start: string) => string[] | undefined} */
    const wayBackFrom = (start) => {
      const ways = new Map([[start, [start]]]);
      for (const [file, way] of ways) {
        if (file === filename) return way;
        for (const next of importsOf(file)) if (!ways.has(next)) ways.set(next, [...way, next]);
      }
    };

    return {
      Program() {
        // An editor keeps this module loaded while files change.
        importsByFile.delete(filename);
        for (const { 1: specifier = '', index } of sourceCode.text.matchAll(IMPORT)) {
          const way = resolve(filename, specifier).map(wayBackFrom)[0];
          if (!way) continue;
          const files = [filename, ...way].map((file) => relative(cwd, file)).join(' → ');
          report({ loc: sourceCode.getLocFromIndex(index), message: `An import cycle: ${files}` });
        }
      },
    };
  },
};
