// Real model servers and weights for `npm run test:models`, kept outside the repository.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from './programs.js';
import { fail, run, say } from './run.js';

export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'holdall-tests');

/** Each has a folder of its own: Ollama crashes beside llama.cpp's build of the same library. */
const PACKAGES = {
  ollama: 'ollama=0.24.*=cpu*',
  'llama-server': 'llama.cpp=9222=cpu*',
  hf: 'huggingface_hub',
  python: 'gguf=0.17.*',
};

/** @param {keyof typeof PACKAGES} name */
export function programPath(name) {
  return join(CACHE, 'programs', name, 'bin', name);
}

export function ensureModelServers() {
  for (const name of /** @type {(keyof typeof PACKAGES)[]} */ (Object.keys(PACKAGES))) {
    if (existsSync(programPath(name))) continue;
    const conda = findProgram('micromamba', 'mamba', 'conda');
    if (!conda) fail(`${name} comes from conda-forge: install micromamba, and run this again`);
    const prefix = join(CACHE, 'programs', name);
    say(`installing ${name} in ${prefix}`);
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    if (
      !run([conda, 'create', '--yes', '--quiet', '--prefix', prefix, ...channel, PACKAGES[name]])
    ) {
      fail(`${name} could not be installed; the output is above`);
    }
  }
}

/**
 * Downloads files of a model from Hugging Face, and gives their folder.
 * @param {string} repository
 * @param {string[]} files
 */
export function download(repository, files) {
  const folder = join(CACHE, 'downloads', repository.replace(/.*\//, ''));
  if (files.every((file) => existsSync(join(folder, file)))) return folder;
  if (!run([programPath('hf'), 'download', repository, ...files, '--local-dir', folder])) {
    fail(`${repository} could not be downloaded; the output is above`);
  }
  return folder;
}
