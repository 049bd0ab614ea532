// Parts of scripts that several tests share.
import type { Answer, SeenRequest } from './script';

/** The paths that the model was told of, as only a model could learn them. */
export function attachedPaths({ everything }: SeenRequest): string[] {
  return Array.from(
    everything.matchAll(/^- (".+"): /gm),
    ([, path]) => JSON.parse(path!) as string,
  );
}

export function calling(name: string, input: object): Answer {
  return { calls: [{ name, input }] };
}

export function reading(paths: string[]): Answer {
  return { calls: paths.map((path) => ({ name: 'ReadFile', input: { path } })) };
}
